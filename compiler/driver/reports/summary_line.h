/* One line of a summary: a label, and a text in a column of its own. */
#ifndef TFCC_DRIVER_REPORTS_SUMMARY_LINE_H
#define TFCC_DRIVER_REPORTS_SUMMARY_LINE_H

#include "support/text.h"

enum { SUMMARY_INDENT = 17 }; /* of a line's text, after its label */

/* As "1,234,567". */
const char *grouped_number(struct arena *arena, double count);

void summary_line(struct text *out, const char *label, const char *text);

#endif
