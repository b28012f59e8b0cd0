/* The back end: loop IR in, an object file's bytes out. */
#ifndef TFCC_BACKEND_BACKEND_H
#define TFCC_BACKEND_BACKEND_H

#include "loop/loop.h"
#include "support/file.h"
#include "target/target.h"

/* Where `llvm_text` is not NULL it receives the optimized LLVM IR, without the data's contents. */
struct bytes backend_emit_object(const struct loop_module *module, const struct target *target,
                                 const char **llvm_text);

#endif
