/* HLO as text, in the form that parse.h describes. */
#ifndef TFCC_HLO_PRINT_H
#define TFCC_HLO_PRINT_H

#include "hlo/graph.h"

/* Without `whole_constants`, a large constant is written {...}, which does not read back. */
const char *hlo_module_text(const struct hlo_module *module, bool whole_constants);

/* One element, in digits that read back as it. */
const char *hlo_element_text(struct arena *arena, const struct literal *literal, int64_t index);

#endif
