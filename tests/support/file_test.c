#include "harness/harness.h"
#include "support/file.h"
#include "support/text.h"

#include <stdio.h>
#include <stdlib.h>

static const char *new_folder(void)
{
    char pattern[] = "/tmp/tfcc-test-XXXXXX";
    ck_assert_ptr_nonnull(mkdtemp(pattern));
    return text_format(test_arena, "%s", pattern);
}

static const char *inside(const char *folder, const char *name)
{
    return text_format(test_arena, "%s/%s", folder, name);
}

/* Removing the folder fails if a draft was left in it. */
static void remove_file_and_folder(const char *path, const char *folder)
{
    ck_assert_int_eq(remove(path), 0);
    ck_assert_int_eq(remove(folder), 0);
}

TEST(a_file_reads_back_with_its_zero_bytes)
{
    const char *folder = new_folder(), *path = inside(folder, "data");
    ck_assert(!file_exists(path));
    file_write_all(test_arena, &(struct output_file){path, {"a\0b", 3}}, 1);
    struct bytes bytes = file_read(test_arena, path);
    ck_assert_uint_eq(bytes.size, 3);
    ck_assert_mem_eq(bytes.data, "a\0b", 4);
    remove_file_and_folder(path, folder);
}

static void write_two(void *files)
{
    file_write_all(test_arena, files, 2);
}

TEST(a_failed_write_leaves_the_earlier_files_whole)
{
    const char *folder = new_folder(), *path = inside(folder, "model.o");
    file_write_all(test_arena, &(struct output_file){path, {"old", 3}}, 1);
    struct output_file files[] = {{path, {"new", 3}}, {inside(folder, "no/model.h"), {"", 0}}};
    test_assert_contains(test_error_of(write_two, files), "no/model.h");
    files[1].path = folder;
    test_assert_contains(test_error_of(write_two, files), "not a regular file");
    ck_assert_str_eq(file_read(test_arena, path).data, "old");
    remove_file_and_folder(path, folder);
}

static void read_path(void *path)
{
    file_read(test_arena, path);
}

TEST(folders_are_made_with_their_parents_and_cannot_be_read)
{
    const char *folder = new_folder(), *deep = inside(folder, "a/b");
    test_assert_contains(test_error_of(read_path, (void *)deep), deep);
    file_make_folder(test_arena, deep);
    file_make_folder(test_arena, deep);
    ck_assert(file_is_folder(deep));
    test_assert_contains(test_error_of(read_path, (void *)deep), "cannot read");
    ck_assert_int_eq(remove(deep), 0);
    remove_file_and_folder(inside(folder, "a"), folder);
}
