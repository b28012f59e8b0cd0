#include "driver/reports/summary_line.h"

#include <math.h>

const char *grouped_number(struct arena *arena, double count)
{
    if (count < 1000)
        return text_format(arena, "%.0f", count);
    return text_format(arena, "%s,%03.0f", grouped_number(arena, floor(count / 1000)),
                       fmod(count, 1000));
}

void summary_line(struct text *out, const char *label, const char *text)
{
    text_printf(out, "  %-*s %s\n", SUMMARY_INDENT - 3, label, text_printable(out->arena, text));
}
