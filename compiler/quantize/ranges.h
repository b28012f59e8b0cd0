/* What calibration learns of a model, and its text file. docs/quantization.md states the format. */
#ifndef TFCC_QUANTIZE_RANGES_H
#define TFCC_QUANTIZE_RANGES_H

#include "passes/match.h"
#include "support/file.h"

enum record_kind {
    RECORD_RANGE,  /* of a tensor: the least and the greatest number that its codes should cover */
    RECORD_MEANS,  /* of a product: the mean of each channel of its input */
    RECORD_SHARES, /* of a tensor: the share of its range that each of its channels needs */
    RECORD_WIDE,   /* of a node of the model, with no numbers: its values have 16 bits */
    RECORD_KINDS,
};

struct record {
    enum record_kind kind;
    const char *name;
    VEC(double) numbers;
};

struct ranges {
    uint64_t model; /* a digest of its weights; 0 where that is not known */
    VEC(const struct record *) records;
    struct map by_name[RECORD_KINDS];
};

/* NULL if there is none. `ranges` and `name` may be NULL. */
const struct record *ranges_find(const struct ranges *ranges, enum record_kind kind,
                                 const char *name);

/* Rounds the numbers as the file would, so that saving them changes nothing. */
void ranges_add(struct arena *arena, struct ranges *ranges, enum record_kind kind, const char *name,
                const double *numbers, int64_t count);

/* Records may be added to the copy alone. */
struct ranges *ranges_copy(struct arena *arena, const struct ranges *ranges);

struct bytes ranges_text(struct arena *arena, const struct ranges *ranges);

/* A zero byte follows the text. An error names `path` and the line. */
struct ranges *ranges_parse(struct arena *arena, const char *path, struct bytes text);

/* Of a module as it is imported. It is the same for any batch size and on any host. */
uint64_t weights_digest(const struct hlo_module *module);

#endif
