#include "support/diag.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

void diag_vreport(struct diag *diag, const char *format, va_list values)
{
    const char *subject = diag->subject ? diag->subject : "";
    const char *separator = diag->subject ? ": " : "";
    va_list copy;
    va_copy(copy, values);
    size_t room = (size_t)snprintf(NULL, 0, "%s%s\n", subject, separator) +
                  (size_t)vsnprintf(NULL, 0, format, copy) + 1;
    va_end(copy);

    diag->count++;
    char *messages = realloc(diag->messages, diag->length + room);
    if (!messages)
        return; /* the count still marks the failure */
    char *end = messages + diag->length, *limit = end + room;
    end += snprintf(end, room, "%s%s", subject, separator);
    end += vsnprintf(end, (size_t)(limit - end), format, values);
    end += snprintf(end, (size_t)(limit - end), "\n");
    diag->messages = messages;
    diag->length = (size_t)(end - messages);
}

bool diag_report(struct diag *diag, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    diag_vreport(diag, format, values);
    va_end(values);
    return false;
}

void diag_raise(struct diag *diag, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    diag_vreport(diag, format, values);
    va_end(values);
    diag_abandon(diag);
}

void diag_abandon(struct diag *diag)
{
    assert(diag->recovery && "an error was raised outside diag_try");
    longjmp(*diag->recovery, 1);
}

bool diag_try(struct diag *diag, void (*work)(void *context), void *context)
{
    jmp_buf recovery;
    jmp_buf *const outer = diag->recovery;
    const char *const subject = diag->subject;
    const int count = diag->count;
    volatile bool finished = false;

    diag->recovery = &recovery;
    if (setjmp(recovery) == 0) {
        work(context);
        finished = true;
    }
    diag->recovery = outer;
    diag->subject = subject;
    return finished && diag->count == count;
}

void diag_free(struct diag *diag)
{
    free(diag->messages);
    *diag = (struct diag){0};
}
