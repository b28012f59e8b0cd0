#include "harness/harness.h"
#include "harness/scratch.h"
#include "hlo/literal_file.h"
#include "support/text.h"

#include <complex.h>
#include <string.h>

#define BYTES(string) {string, sizeof(string) - 1}
#define HEADER(descr, shape) "{'descr': '" descr "', 'fortran_order': False, 'shape': " shape ", }"

static const char *save(struct bytes content)
{
    const char *path = scratch_path("x.npy");
    file_write_all(test_arena, &(struct output_file){path, content}, 1);
    return path;
}

static const char *save_npy(int version, const char *header, struct bytes data)
{
    struct text file = {.arena = test_arena};
    text_printf(&file, "\x93NUMPY%c%c%c%c", version, 0, (int)strlen(header), 0);
    text_append(&file, "\0", version > 1 ? 2 : 0);
    text_printf(&file, "%s", header);
    text_append(&file, data.data, data.size);
    return save((struct bytes){file.bytes, file.length});
}

static const char *describe(const struct literal *literal)
{
    struct text text = {.arena = test_arena};
    text_printf(&text, "%s%s", dtype_name(literal->type), dims_text(test_arena, literal->dims));
    for (int64_t i = 0; i < literal->count; i++) {
        text_printf(&text, " %g", literal_float(literal, i));
        if (dtype_is(literal->type, TYPES_COMPLEX))
            text_printf(&text, "%+gi", cimag(literal_complex(literal, i)));
    }
    return text_string(&text);
}

struct file {
    const char *header; /* NULL where `data` is the whole file */
    struct bytes data;
    const char *expected;
    enum dtype read_as;
};

static const struct file good[] = {
    {HEADER("<f4", "(1,)"), BYTES("\0\0\xc0\x3f"), "f32[1] 1.5", 0},
    {HEADER(">f8", "()"), BYTES("\xc0\x04\0\0\0\0\0\0"), "f64[] -2.5", 0},
    {HEADER(">f2", "(1,)"), BYTES("\x3c\0"), "f16[1] 1", 0},
    {HEADER("<V2", "(1,)"), BYTES("\xc0\x3f"), "bf16[1] 1.5", 0},
    {HEADER(">c8", "(1,)"), BYTES("\x3f\x80\0\0\xc0\0\0\0"), "c64[1] 1-2i", 0},
    {HEADER("?", "(3,)"), BYTES("\0\1\xff"), "bool[3] 0 1 1", 0},
    {HEADER("b", "(1L, 1L)"), BYTES("\xff"), "s8[1,1] -1", 0},
    {HEADER("uint8", "(0, 0x10)"), BYTES(""), "u8[0,16]", 0},
    {"{\"shape\":(2,1,3,),\n u'fortran_order' : True, # why\n'descr':'>h'}\n",
     BYTES("\0\1\0\4\0\2\0\5\0\3\0\6"), "s16[2,1,3] 1 2 3 4 5 6", 0},
    {HEADER("|u1", "(2,)"), BYTES("\1\xff"), "f32[2] 1 255", DTYPE_F32},
    {HEADER("<i2", "(1,)"), BYTES("\xfe\xff"), "s64[1] -2", DTYPE_S64},
    {HEADER(">f2", "(1,)"), BYTES("\x40\0"), "s32[1] 2", DTYPE_S32},
};

static const struct file bad[] = {
    {NULL, BYTES(""), "empty", 0},
    {NULL, BYTES("PK\3\4"), ".npz", 0},
    {NULL, BYTES("\x80\4"), "pickle", 0},
    {NULL, BYTES("1.0 2.0\n"), "savetxt", 0},
    {NULL, BYTES("\x93NUMPY\4\0"), "version is 4.0", 0},
    {NULL, BYTES("\x93NUMPY\2\0\xff\xff\xff\xff{"), "header needs 4294967295 bytes", 0},
    {HEADER("|O", "(1,)"), BYTES(""), "Python objects", 0},
    {HEADER("<U3", "(1,)"), BYTES(""), "'<U3', which is not a number", 0},
    {"{'descr': [('a', '<f4')]", BYTES(""), "records", 0},
    {HEADER("<f4", "(2,)"), BYTES("1234"), "needs 8 bytes, but 4 are left", 0},
    {HEADER("<f4", "(9999999999, 9999999999)"), BYTES(""), "cut short", 0},
    {HEADER("<f4", "(-1,)"), BYTES(""), "expected a size", 0},
    {HEADER("<f4", "(1 2)"), BYTES(""), "expected ')'", 0},
    {HEADER("u1", "()"), BYTES("123"), "2 bytes more", 0},
    {HEADER("u1", "()"), BYTES("1\x93NUMPY"), "several arrays", 0},
    {HEADER("u1", "(1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1)"), BYTES("1"), "17 axes", 0},
    {"{'descr': 'u1', 'shape': ()}", BYTES("1"), "no 'fortran_order'", 0},
    {"{'fortran_order': 0}", BYTES(""), "True or False", 0},
    {"{'type': 'u1'}", BYTES(""), "expected 'descr'", 0},
    {"{'descr", BYTES(""), "a quoted name", 0},
    {HEADER("i1", "()"), BYTES("\xff"), "(-1) does not fit the model's uint64", DTYPE_U64},
    {HEADER(">f2", "()"), BYTES("\x3e\0"), "(1.5) does not fit", DTYPE_S32},
    {HEADER(">f4", "()"), BYTES("\x7f\0\0\0"), "does not fit", DTYPE_F16},
    {HEADER(">c8", "()"), BYTES("\x3f\x80\0\0\xc0\0\0\0"), "is complex64", DTYPE_F32},
};

static struct literal *read_file(const struct file *file, int version)
{
    const char *path =
        file->header ? save_npy(version, file->header, file->data) : save(file->data);
    return file->read_as ? literal_read_npy_as(test_arena, path, file->read_as)
                         : literal_read_npy(test_arena, path);
}

TEST_EACH(npy_is_read_in_each_version_and_spelling, COUNT_OF(good))
{
    for (int version = 1; version <= 3; version++)
        ck_assert_str_eq(describe(read_file(&good[_i], version)), good[_i].expected);
}

TEST(long_doubles_are_rounded)
{
    long double value = 0.25L;
    const char *header = text_format(test_arena, HEADER("=f%zu", "()"), sizeof value);
    struct file file = {.header = header, .data = {(const char *)&value, sizeof value}};
    ck_assert_str_eq(describe(read_file(&file, 1)), "f64[] 0.25");
}

static void read_bad_file(void *file)
{
    read_file(file, 1);
}

TEST_EACH(a_bad_npy_is_named_with_its_cause, COUNT_OF(bad))
{
    const char *message = test_error_of(read_bad_file, (void *)&bad[_i]);
    test_assert_contains(message, "x.npy: ");
    test_assert_contains(message, bad[_i].expected);
}

TEST(every_type_is_written_and_read_back)
{
    for (enum dtype type = DTYPE_BOOL; type < DTYPE_COUNT; type++) {
        struct literal *literal = literal_new(test_arena, type, dims_filled((int)type % 3, 3));
        for (int64_t i = 0; i < literal->count; i++)
            literal_set_int(literal, i, i + 1);
        struct bytes file = literal_npy_bytes(test_arena, literal);
        ck_assert_int_eq(file.data[127], '\n');
        ck_assert(literal_equal(literal_read_npy_as(test_arena, save(file), type), literal));
    }
}
