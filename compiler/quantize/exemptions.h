/* The nodes that stay float whatever their form: those that --keep-float names, the front end of a
 * model of sound, whose faint parts matter as much as its loud ones, and the products of solvers.
 */
#ifndef TFCC_QUANTIZE_EXEMPTIONS_H
#define TFCC_QUANTIZE_EXEMPTIONS_H

#include "quantize/study.h"
#include "support/text.h"

/* By id. A layer's bias or activation stands for its product too. */
bool *find_exemptions(const struct study *study, string_list patterns);

/* Raises an error if a pattern matches no node. */
void check_exemptions(struct arena *arena, study_list studies, string_list patterns);

#endif
