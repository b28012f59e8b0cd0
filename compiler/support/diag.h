/* Diagnostics: the errors of one compilation, and the way out of the work that met one.
 *
 * The arena owns all memory, so abandoning work needs no clean-up: diag_raise jumps straight to the
 * innermost diag_try. Code that holds anything else (a file, an LLVM handle) uses diag_report. */
#ifndef TFCC_SUPPORT_DIAG_H
#define TFCC_SUPPORT_DIAG_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#define PRINTF_LIKE(format_at, values_at) __attribute__((format(printf, format_at, values_at)))

struct diag {
    char *messages; /* each ends in a newline; NULL until the first */
    size_t length;
    int count;
    const char *subject; /* the file or node at hand, put before each message; may be NULL */
    jmp_buf *recovery;
    struct file_log *files_read; /* where the compilation's inputs are noted; may be NULL */
    struct progress *progress;   /* as in progress.h; NULL if nobody watches */
};

/* Records an error. Returns false, for `return diag_report(...)`. */
bool diag_report(struct diag *diag, const char *format, ...) PRINTF_LIKE(2, 3);
void diag_vreport(struct diag *diag, const char *format, va_list values) PRINTF_LIKE(2, 0);

/* Records an error and leaves the innermost diag_try. */
_Noreturn void diag_raise(struct diag *diag, const char *format, ...) PRINTF_LIKE(2, 3);

/* Leaves the innermost diag_try, for errors that are already recorded. */
_Noreturn void diag_abandon(struct diag *diag);

/* Runs `work`. Returns false if it raised or reported an error. Restores the subject. */
bool diag_try(struct diag *diag, void (*work)(void *context), void *context);

void diag_free(struct diag *diag);

#endif
