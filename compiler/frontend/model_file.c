#include "frontend/model_file.h"

#include "frontend/message.h"
#include "frontend/text_scanner.h"

#include <ctype.h>
#include <string.h>

#define MAGIC(bytes) bytes, sizeof(bytes) - 1

static const char web_page[] = "a web page; download the raw file instead";
static const char utf16[] = "UTF-16 text; save it as UTF-8";
static const char meta_graph[] =
    "a MetaGraph; freeze it with its checkpoint, or export a SavedModel";
static const char saved_model[] =
    "a SavedModel's own file; give its folder, where it is named saved_model.pb or .pbtxt";

/* Files known by their first bytes. */
static const struct {
    const char *magic;
    size_t size, offset;
    const char *kind;
} signatures[] = {
    {MAGIC("version https://git-lfs"), 0, "a Git LFS pointer; fetch the file with `git lfs pull`"},
    {MAGIC("PK\3\4"), 0,
     "a zip archive; unpack it or, for a .keras file, call model.export(\"folder\")"},
    {MAGIC("\x1f\x8b"), 0, "compressed with gzip; unpack it"},
    {MAGIC("ustar"), 257, "a tar archive; unpack it"},
    {MAGIC("\x89HDF"), 0, "an HDF5 file; load it in Keras and call model.export(\"folder\")"},
    {MAGIC("TFL3"), 4, "a TensorFlow Lite model; give the model that it was converted from"},
    {MAGIC("\x93NUMPY"), 0, "a NumPy array"},
    {MAGIC("\xff\xfe"), 0, utf16},
    {MAGIC("\xfe\xff"), 0, utf16},
};

/* Text files known by their first word. */
static const struct {
    const char *word;
    const ProtobufCMessageDescriptor *type; /* NULL for what is never read */
    const char *kind;
} openings[] = {
    {"<", NULL, web_page},
    {"{", NULL, "JSON, which is not protobuf's text format"},
    {"model_checkpoint_path", NULL, "the list of a folder's checkpoints"},
    {"ir_version", NULL, "an ONNX model"},
    {"meta_info_def", NULL, meta_graph},
    {"graph_def", NULL, meta_graph},
    {"node", &tf__graph_def__descriptor, "a GraphDef"},
    {"feed", &tf__config__descriptor, "a Config; give it with --config"},
    {"fetch", &tf__config__descriptor, "a Config; give it with --config"},
};

static bool has_at(struct bytes content, size_t offset, const char *bytes, size_t count)
{
    return content.size >= offset + count && memcmp(content.data + offset, bytes, count) == 0;
}

static const char *other_text_kind(struct arena *arena, const ProtobufCMessageDescriptor *type,
                                   struct bytes content)
{
    struct scanner scanner;
    scanner_start(&scanner, arena, content);
    if (scanner_peek(&scanner) == SCANNER_END)
        return "empty";
    struct bytes rest = {scanner.next, (size_t)(scanner.end - scanner.next)};
    for (size_t i = 0; i < COUNT_OF(openings); i++)
        if (openings[i].type != type && has_at(rest, 0, openings[i].word, strlen(openings[i].word)))
            return openings[i].kind;
    bool is_saved_model =
        has_at(rest, 0, MAGIC("saved_model_schema")) || has_at(rest, 0, MAGIC("meta_graphs"));
    return type == &tf__graph_def__descriptor && is_saved_model ? saved_model : NULL;
}

/* The first field of that number; its own number is 0 if there is none. */
static struct wire_field find_field(struct bytes message, uint64_t number)
{
    struct wire_field field;
    while (wire_next_field(&message, &field))
        if (field.number == number)
            return field;
    return (struct wire_field){0};
}

/* Whether its first field 1 is like a node, whose field 2 is the name of an op. */
static bool is_like_graph(struct bytes message)
{
    struct bytes op = find_field(find_field(message, 1).payload, 2).payload;
    for (size_t i = 0; i < op.size; i++)
        if (!isgraph((unsigned char)op.data[i]))
            return false;
    return op.size > 0;
}

/* Other messages may pass for a GraphDef, so these are told by where they keep their graph. */
static const char *other_binary_graph_kind(struct bytes content)
{
    enum { META_GRAPH_GRAPH = 2, SAVED_MODEL_META_GRAPH = 2, ONNX_VERSION = 1, ONNX_GRAPH = 7 };
    if (is_like_graph(content))
        return NULL;
    if (is_like_graph(find_field(content, META_GRAPH_GRAPH).payload))
        return meta_graph;
    struct bytes inner = find_field(content, SAVED_MODEL_META_GRAPH).payload;
    if (is_like_graph(find_field(inner, META_GRAPH_GRAPH).payload))
        return saved_model;
    struct wire_field version = find_field(content, ONNX_VERSION);
    if (version.number && version.type == PROTOBUF_C_WIRE_TYPE_VARINT &&
        find_field(content, ONNX_GRAPH).number)
        return "an ONNX model; give the TensorFlow model that it was converted from";
    return NULL;
}

static const char *other_kind(struct arena *arena, const ProtobufCMessageDescriptor *type,
                              struct bytes content)
{
    bool wants_graph = type == &tf__graph_def__descriptor;
    for (size_t i = 0; i < COUNT_OF(signatures) && !is_like_graph(content); i++)
        if (has_at(content, signatures[i].offset, signatures[i].magic, signatures[i].size))
            return signatures[i].kind;
    if (message_is_text(content))
        return other_text_kind(arena, type, content);
    return wants_graph ? other_binary_graph_kind(content) : NULL;
}

struct reading {
    struct arena *arena;
    struct arena file_arena; /* freed once the message is read, so weights are held once */
    const ProtobufCMessageDescriptor *type;
    const char *path;
    void *message;
};

static void read_message(void *context)
{
    struct reading *reading = context;
    struct arena *arena = reading->arena;
    const ProtobufCMessageDescriptor *type = reading->type;
    struct bytes content = file_read(&reading->file_arena, reading->path);
    arena->diag->subject = reading->path;
    const char *kind = other_kind(arena, type, content);
    if (kind)
        diag_raise(arena->diag, "expected a %s, but this file is %s", type->short_name, kind);
    /* config.proto has every field of a Config, so a near miss there is a mistake. */
    reading->message = message_is_text(content) ? message_from_text(arena, type, content,
                                                                    type == &tf__config__descriptor)
                                                : message_from_binary(arena, type, content);
}

void *read_message_file(struct arena *arena, const ProtobufCMessageDescriptor *type,
                        const char *path)
{
    struct reading reading = {arena, {.diag = arena->diag}, type, path, NULL};
    bool succeeded = diag_try(arena->diag, read_message, &reading);
    arena_free(&reading.file_arena);
    if (!succeeded)
        diag_abandon(arena->diag);
    return reading.message;
}

const Tf__GraphDef *read_graph_file(struct arena *arena, const char *path)
{
    const Tf__GraphDef *graph = read_message_file(arena, &tf__graph_def__descriptor, path);
    if (graph->n_node == 0)
        diag_raise(arena->diag, "%s: expected a GraphDef, but this file has no nodes", path);
    return graph;
}

const Tf__Config *read_config_file(struct arena *arena, const char *path)
{
    return read_message_file(arena, &tf__config__descriptor, path);
}
