/* `tfcc inspect`: what a model holds, and a command that compiles it. */
#ifndef TFCC_DRIVER_EXAMINING_INSPECT_H
#define TFCC_DRIVER_EXAMINING_INSPECT_H

#include "driver/commands.h"

enum status run_inspect(struct invocation *invocation);

#endif
