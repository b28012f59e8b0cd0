/* What the fuzzers share. Each defines fuzz_one, and runs in a folder that is its own to write. */
#ifndef TFCC_TESTS_FUZZ_FUZZER_H
#define TFCC_TESTS_FUZZ_FUZZER_H

#include "hlo/graph.h"
#include "support/file.h"

#include <protobuf-c/protobuf-c.h>

/* Reads one input, which a zero byte follows. Raising an error is a good end. */
void fuzz_one(struct arena *arena, struct bytes input);

/* Writes the file, and returns its path. */
const char *fuzz_file(const char *path, struct bytes content);

/* Aborts unless the module keeps HLO's rules. */
void fuzz_verify(const struct hlo_module *module);

/* For LLVMFuzzerCustomMutator: changes a few fields of a binary message, which stays well formed.
 */
size_t mutate_message(const ProtobufCMessageDescriptor *type, uint8_t *data, size_t size,
                      size_t room, unsigned seed);

#endif
