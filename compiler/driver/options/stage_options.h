/* The parts of the options that each stage is given. */
#ifndef TFCC_DRIVER_OPTIONS_STAGE_OPTIONS_H
#define TFCC_DRIVER_OPTIONS_STAGE_OPTIONS_H

#include "backend/interface/origin.h"
#include "hlo/literal.h"
#include "quantize/report.h"
#include "support/text.h"

struct quantize_choices {
    enum quantize_mode mode;
    string_list calibration_files;               /* [NAME=]FILE */
    const char *ranges_path, *saved_ranges_path; /* each may be NULL */
    string_list kept;
    bool quantizes_io;
    const double *least_snr; /* NULL for the default, and minus infinity for 'off' */
};

struct stream_choice {
    const char *input; /* NULL for the first */
    int64_t axis;      /* a negative one counts from the end */
    int64_t step;      /* 0 without --stream */
};

/* What shapes the generated code. */
struct code_options {
    const char *name;        /* the prefix of the symbols */
    struct dims batch_sizes; /* of --batch, ascending. The first is also the importer's */
    struct stream_choice stream;
    bool skips_cpu_check;
    const char *weights_section; /* or NULL */
    bool io_in_arena;
    bool small_code, uses_blis, emits_c;
    int64_t ram_limit;   /* 0 without --ram-limit */
    int threads;         /* 0 without --threads */
    bool counts_kernels; /* --profile */
    int64_t slice_work;  /* 0 without --slice */
    bool separates_scratch, tests_itself, inlines_weights;
    struct origin origin;
};

enum container { CONTAINER_NONE, CONTAINER_ARCHIVE, CONTAINER_SHARED_LIBRARY };

struct output_options {
    const char *object_path, *header_path;
    enum container container; /* what the object is put in, by the ending of its path */
    const char *weights_path; /* where C would have large weights; or NULL */
    const char *depfile_path; /* or NULL */
    const char *report_path;  /* or NULL */
    const char *program;      /* the process's argv[0], which leads to the runtime's sources */
};

/* Each is NULL where it was not given. */
struct tolerance_options {
    const double *relative, *absolute;
};

#endif
