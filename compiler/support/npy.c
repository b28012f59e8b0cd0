/* A file is a magic string, a version, the length of a header, the header, and the elements. The
 * header is a Python literal: {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3)}. */
#include "support/npy.h"

#include "support/file_kind.h"
#include "support/integer.h"
#include "support/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char magic[] = "\x93NUMPY";
static const char host_order = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<';

enum { MAGIC_BYTES = sizeof magic - 1, VERSION_BYTES = 2, DATA_ALIGN = 64 };

struct header {
    struct arena *arena;
    const char *at; /* the text that is still to read */
    struct npy_array array;
    bool is_swapped, is_fortran;
};

static bool starts_with(struct bytes file, const char *start)
{
    return bytes_have_at(file, 0, start, strlen(start));
}

_Noreturn static void refuse_other_file(struct diag *diag, struct bytes file)
{
    static const struct {
        const char *start, *message;
    } others[] = {
        {"PK", "it is an .npz or another zip archive; save one array of it, as "
               "numpy.save('x.npy', numpy.load('all.npz')['x'])"},
        {"\x80", "it is a pickle; load it in Python, and write the array with numpy.save"},
        {"\x89HDF", "it is an HDF5 file; read it with h5py, and write the array with numpy.save"},
        {"<", "it is an HTML page or other markup; download the raw file"},
    };
    if (file.size == 0)
        diag_raise(diag, "the file is empty; write an array with numpy.save");
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (starts_with(file, others[i].start))
            diag_raise(diag, "not a .npy file: %s", others[i].message);
    if (file_kind(file))
        diag_raise(diag, "not a .npy file: it is %s", file_kind(file));
    diag_raise(diag, "not a .npy file; write the array with numpy.save, not with tofile or "
                     "savetxt");
}

_Noreturn static void refuse_header(const struct header *header, const char *expected)
{
    diag_raise(header->arena->diag,
               "the .npy header is damaged: expected %s at \"%.20s\"; save the array again",
               expected, text_printable(header->arena, header->at));
}

static void skip_blanks(struct header *header)
{
    while (isspace((unsigned char)*header->at) || *header->at == '#')
        header->at += *header->at == '#' ? strcspn(header->at, "\n") : 1;
}

static bool accept(struct header *header, const char *token)
{
    skip_blanks(header);
    if (strncmp(header->at, token, strlen(token)) != 0)
        return false;
    header->at += strlen(token);
    return true;
}

static void expect(struct header *header, const char *token)
{
    if (!accept(header, token))
        refuse_header(header, text_format(header->arena, "'%s'", token));
}

/* After an item of a list that `end` closes, where a last comma is allowed. */
static bool has_more(struct header *header, const char *end)
{
    if (accept(header, ","))
        return !accept(header, end);
    expect(header, end);
    return false;
}

static const char *read_string(struct header *header)
{
    skip_blanks(header);
    const char *quote = header->at + strspn(header->at, "uUrR");
    const char *end = *quote == '\'' || *quote == '"' ? strchr(quote + 1, *quote) : NULL;
    if (!end)
        refuse_header(header, "a quoted name");
    header->at = end + 1;
    return arena_copy(header->arena, quote + 1, (size_t)(end - quote - 1));
}

/* The kind and size, as "f4", of the type that NumPy knows by that name. Otherwise NULL. */
static const char *type_code(struct arena *arena, const char *name)
{
    static const char *const spellings[] = {
        "b1 ? bool bool_ ",
        "i1 b int8 byte ",
        "i2 h int16 short ",
        "i4 i int32 intc ",
        "i8 l q p n int64 int int_ intp long longlong ",
        "u1 B uint8 ubyte ",
        "u2 H uint16 ushort ",
        "u4 I uint32 uintc ",
        "u8 L Q P N uint64 uint uintp ulong ulonglong ",
        "f2 e float16 half ",
        "f4 f float32 single ",
        "f8 d float64 float double ",
        "f16 g float128 longdouble ",
        "c8 F complex64 csingle ",
        "c16 D complex128 complex cdouble ",
        "c32 G complex256 clongdouble ",
        "V2 bfloat16 ",
    };
    const char *word = text_format(arena, " %s ", name);
    for (size_t i = 0; i < COUNT_OF(spellings) && !strchr(name, ' '); i++)
        if (strstr(text_format(arena, " %s", spellings[i]), word))
            return spellings[i];
    return NULL;
}

static void read_type(struct header *header)
{
    struct diag *diag = header->arena->diag;
    if (accept(header, "["))
        diag_raise(diag, "the array holds records with fields; save one field, as "
                         "numpy.save('x.npy', records['x'])");
    const char *descr = read_string(header);
    const char *name = descr + (*descr && strchr("<>=|", *descr));
    if (*name == 'O' || strcmp(name, "object") == 0)
        diag_raise(diag, "the array holds pickled Python objects, as it does when its rows differ "
                         "in length; save numpy.stack(rows).astype('float32')");
    const char *code = type_code(header->arena, name);
    if (!code)
        diag_raise(diag,
                   "the array's type is '%s', which is not a number or a bool; convert it with "
                   "astype('float32')",
                   text_printable(header->arena, descr));
    header->array.kind = (enum npy_kind)code[0];
    header->array.item_bytes = (int)strtol(code + 1, NULL, 10);
    header->is_swapped = (*descr == '<' || *descr == '>') && *descr != host_order;
}

static void read_shape(struct header *header)
{
    struct npy_array *array = &header->array;
    array->rank = 0;
    array->count = 1;
    expect(header, "(");
    for (bool more = !accept(header, ")"); more; more = has_more(header, ")")) {
        char *end;
        skip_blanks(header);
        int64_t size = strtoll(header->at, &end, 0);
        if (end == header->at || size < 0 || array->rank == NPY_MAX_RANK)
            refuse_header(header, array->rank == NPY_MAX_RANK ? "')'" : "a size");
        header->at = end + (*end == 'L'); /* as Python 2 wrote it */
        array->dims[array->rank++] = size;
        array->count = saturating_mul(array->count, size);
    }
}

static void read_order(struct header *header)
{
    header->is_fortran = accept(header, "True");
    if (!header->is_fortran && !accept(header, "False"))
        refuse_header(header, "True or False");
}

static void read_dictionary(struct header *header)
{
    static const struct {
        const char *key;
        void (*read)(struct header *header);
    } fields[] = {{"descr", read_type}, {"fortran_order", read_order}, {"shape", read_shape}};
    bool seen[COUNT_OF(fields)] = {false};
    expect(header, "{");
    do {
        const char *start = header->at, *key = read_string(header);
        size_t i = 0;
        while (i < COUNT_OF(fields) && strcmp(fields[i].key, key) != 0)
            i++;
        if (i == COUNT_OF(fields)) {
            header->at = start;
            refuse_header(header, "'descr', 'fortran_order' or 'shape'");
        }
        expect(header, ":");
        fields[i].read(header);
        seen[i] = true;
    } while (has_more(header, "}"));
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (!seen[i])
            diag_raise(header->arena->diag, "the .npy header has no '%s'; save the array again",
                       fields[i].key);
}

/* Takes the next bytes off `rest`. */
static const char *take(struct diag *diag, struct bytes *rest, size_t count, const char *what)
{
    if (rest->size < count)
        diag_raise(diag,
                   "the file is cut short: its %s needs %zu bytes, but %zu are left; copy or save "
                   "it again",
                   what, count, rest->size);
    *rest = (struct bytes){rest->data + count, rest->size - count};
    return rest->data - count;
}

static struct header read_header(struct arena *arena, struct bytes *rest)
{
    const unsigned char *version =
        (const unsigned char *)take(arena->diag, rest, MAGIC_BYTES + VERSION_BYTES, "header") +
        MAGIC_BYTES;
    if (version[0] < 1 || version[0] > 3)
        diag_raise(arena->diag,
                   "the .npy format's version is %d.%d, but only 1 to 3 are known; save the array "
                   "with numpy.lib.format.write_array(file, array, (1, 0))",
                   version[0], version[1]);
    size_t length_bytes = version[0] == 1 ? 2 : 4, length = 0;
    const char *digits = take(arena->diag, rest, length_bytes, "header");
    while (length_bytes > 0)
        length = length << 8 | (unsigned char)digits[--length_bytes];
    struct header header = {
        .arena = arena, .at = arena_copy(arena, take(arena->diag, rest, length, "header"), length)};
    read_dictionary(&header);
    return header;
}

static void swap_bytes(char *data, size_t bytes, size_t unit)
{
    for (char *number = data; number < data + bytes; number += unit)
        for (char *low = number, *high = number + unit - 1; low < high; low++, high--) {
            char kept = *low;
            *low = *high;
            *high = kept;
        }
}

/* The file does not say how its long doubles are laid out, so NumPy too takes them as the host's.
 */
static void narrow_long_doubles(struct arena *arena, struct npy_array *array, int parts)
{
    if ((size_t)(array->item_bytes / parts) != sizeof(long double))
        diag_raise(arena->diag, "the array holds another machine's long doubles; convert it there "
                                "with astype('float64')");
    double *narrow = ARENA_ARRAY(arena, double, array->count *parts);
    for (int64_t i = 0; i < array->count * parts; i++)
        narrow[i] = (double)((const long double *)array->data)[i];
    array->data = narrow;
    array->item_bytes = parts * (int)sizeof(double);
}

/* In Fortran's order, the first axis varies fastest. */
static void make_row_major(struct arena *arena, struct npy_array *array)
{
    size_t item = (size_t)array->item_bytes;
    char *rows = arena_array(arena, (size_t)array->count, item);
    for (int64_t from = 0; from < array->count; from++) {
        int64_t to = 0, rest = from;
        for (int axis = 0; axis < array->rank; axis++) {
            to = to * array->dims[axis] + rest % array->dims[axis];
            rest /= array->dims[axis];
        }
        memcpy(rows + (size_t)to * item, (const char *)array->data + (size_t)from * item, item);
    }
    array->data = rows;
}

static struct npy_array decode(struct arena *arena, struct bytes file)
{
    if (!starts_with(file, magic))
        refuse_other_file(arena->diag, file);
    struct bytes rest = file;
    struct header header = read_header(arena, &rest);
    struct npy_array array = header.array;
    size_t bytes = (size_t)saturating_mul(array.count, array.item_bytes);
    const char *elements = take(arena->diag, &rest, bytes, "array");
    if (starts_with(rest, magic))
        diag_raise(arena->diag, "the file holds several arrays, one after another; join them with "
                                "numpy.stack, and save that");
    if (rest.size > 0)
        diag_raise(arena->diag, "the file has %zu bytes more than its header says; save it again",
                   rest.size);

    /* The start of the file's own memory is aligned. */
    array.data = memmove((char *)file.data, elements, bytes);
    int parts = array.kind == NPY_COMPLEX ? 2 : 1;
    if (header.is_swapped)
        swap_bytes(array.data, bytes, (size_t)(array.item_bytes / parts));
    if (array.item_bytes / parts > (int)sizeof(double))
        narrow_long_doubles(arena, &array, parts);
    for (int64_t i = 0; array.kind == NPY_BOOL && i < array.count; i++)
        ((char *)array.data)[i] = (char)(((char *)array.data)[i] != 0);
    if (header.is_fortran)
        make_row_major(arena, &array);
    return array;
}

struct npy_array npy_read(struct arena *arena, const char *path)
{
    struct bytes file = file_read(arena, path);
    const char *subject = arena->diag->subject;
    arena->diag->subject = path;
    struct npy_array array = decode(arena, file);
    arena->diag->subject = subject;
    return array;
}

struct bytes npy_encode(struct arena *arena, const struct npy_array *array)
{
    struct text header = {.arena = arena}, file = {.arena = arena};
    text_printf(&header, "{'descr': '%c%c%d', 'fortran_order': False, 'shape': (",
                array->item_bytes == 1 ? '|' : host_order, array->kind, array->item_bytes);
    for (int axis = 0; axis < array->rank; axis++)
        text_printf(&header, "%s%lld", axis ? ", " : "", (long long)array->dims[axis]);
    text_printf(&header, "%s), }", array->rank == 1 ? "," : "");

    int before = MAGIC_BYTES + VERSION_BYTES + 2;
    int length = (int)round_up(before + (int64_t)header.length + 1, DATA_ALIGN) - before;
    text_printf(&file, "%s%c%c%c%c%-*s\n", magic, 1, 0, length & 0xff, length >> 8, length - 1,
                text_string(&header));
    text_append(&file, array->data, (size_t)array->count * (size_t)array->item_bytes);
    return (struct bytes){file.bytes, file.length};
}
