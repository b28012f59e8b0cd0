/* Checks that a module keeps HLO's rules, to catch a faulty pass where it goes wrong. */
#ifndef TFCC_HLO_VERIFY_H
#define TFCC_HLO_VERIFY_H

#include "hlo/graph.h"

/* Raises an error that names the first node at fault. */
void hlo_verify(const struct hlo_module *module);

#endif
