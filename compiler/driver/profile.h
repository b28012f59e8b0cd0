/* `tfcc profile`: runs the model here, and says where its time goes. */
#ifndef TFCC_DRIVER_PROFILE_H
#define TFCC_DRIVER_PROFILE_H

#include "driver/options.h"
#include "target/target.h"

/* The table, for standard output. */
const char *profile(struct arena *arena, const struct options *options,
                    const struct target *target);

#endif
