/* The functions by which a model checks itself on the device. */
#ifndef TFCC_BACKEND_INTERFACE_SELF_TEST_H
#define TFCC_BACKEND_INTERFACE_SELF_TEST_H

#include "backend/interface/interface.h"

/* Exports both, and gives the interface their names. It comes before the fingerprint and the
 * descriptor. `module` is the first variant's, after its passes. */
void self_test_add(const struct program *program, struct interface *interface,
                   const struct hlo_module *module, const struct target *target);

#endif
