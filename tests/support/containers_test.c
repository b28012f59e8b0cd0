#include "harness/harness.h"
#include "support/map.h"
#include "support/text.h"
#include "support/vec.h"

TEST(a_vec_keeps_its_items_as_it_grows)
{
    VEC(int) squares = {0};
    for (int i = 0; i < 1000; i++)
        VEC_PUSH(test_arena, &squares, i * i);
    ck_assert_int_eq(squares.count, 1000);
    for (int i = 0; i < 1000; i++)
        ck_assert_int_eq(squares.at[i], (intmax_t)i * i);
}

TEST(a_map_finds_what_was_put_and_nothing_else)
{
    struct map map = {0};
    static int values[500];
    for (int i = 0; i < 500; i++)
        map_put(test_arena, &map, text_format(test_arena, "node_%d", i), &values[i]);
    for (int i = 0; i < 500; i++)
        ck_assert_ptr_eq(map_get(&map, text_format(test_arena, "node_%d", i)), &values[i]);
    ck_assert_ptr_null(map_get(&map, "node_500"));
    ck_assert_ptr_null(map_get(&map, ""));
}

static void allocate_too_much(void *context)
{
    arena_array(context, SIZE_MAX / 2, 4);
}

TEST(an_impossible_allocation_is_an_error)
{
    test_assert_contains(test_error_of(allocate_too_much, test_arena), "out of memory");
}
