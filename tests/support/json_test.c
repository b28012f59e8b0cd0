#include "harness/harness.h"
#include "support/json.h"

#include <math.h>

static const char *sample(bool is_indented)
{
    struct json json = json_start(test_arena, is_indented);
    json_object(&json, NULL);
    json_integers(&json, "shape", (int64_t[]){1, -1}, 2);
    json_array(&json, "empty");
    json_end(&json);
    json_array(&json, "mixed");
    json_bool(&json, NULL, true);
    json_string(&json, NULL, NULL);
    json_integer(&json, NULL, INT64_MIN);
    return json_finish(&json);
}

TEST(json_nests_with_and_without_indentation)
{
    ck_assert_str_eq(
        sample(false),
        "{\"shape\":[1,-1],\"empty\":[],\"mixed\":[true,null,-9223372036854775808]}\n");
    ck_assert_str_eq(sample(true), "{\n  \"shape\": [1, -1],\n  \"empty\": [],\n  \"mixed\": [\n"
                                   "    true,\n    null,\n    -9223372036854775808\n  ]\n}\n");
}

TEST(json_numbers_read_back_the_same)
{
    static const double numbers[] = {0.1, 0.1 + 0.2, 4e9, 1e300, NAN, INFINITY, -INFINITY};
    struct json json = json_start(test_arena, false);
    json_array(&json, NULL);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        json_number(&json, NULL, numbers[i]);
    ck_assert_str_eq(
        json_finish(&json),
        "[0.1,0.30000000000000004,4000000000,1e+300,\"NaN\",\"Infinity\",\"-Infinity\"]\n");
}

static const struct {
    const char *string, *written;
} strings[] = {
    {"a\"b\\c\n\x1b\x7f", "a\\\"b\\\\c\\u000a\\u001b\\u007f"},
    {"</script><!--&", "\\u003c/script\\u003e\\u003c!--\\u0026"},
    {"\xc3\xa9\xe5\xb1\xa4\xf0\x9f\x99\x82", "\xc3\xa9\xe5\xb1\xa4\xf0\x9f\x99\x82"},
    {"\xe2\x80\xa8\xc2\x9b", "\\u2028\\u009b"},
    {"caf\xe9", "caf\\ufffd"},
    {"\xc0\xaf", "\\ufffd\\ufffd"},                       /* too long a form */
    {"\xed\xa0\x80", "\\ufffd\\ufffd\\ufffd"},            /* a surrogate */
    {"\xf4\x90\x80\x80", "\\ufffd\\ufffd\\ufffd\\ufffd"}, /* beyond Unicode */
    {"\xa9\xa9", "\\ufffd\\ufffd"},
};

TEST_EACH(any_string_stays_text_in_json, COUNT_OF(strings))
{
    struct json json = json_start(test_arena, false);
    json_string(&json, NULL, strings[_i].string);
    ck_assert_str_eq(json_finish(&json), text_format(test_arena, "\"%s\"\n", strings[_i].written));
}
