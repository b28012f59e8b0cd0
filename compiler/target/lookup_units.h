/* The instructions that look a vector of bytes up in a table of 256. */
#ifndef TFCC_TARGET_LOOKUP_UNITS_H
#define TFCC_TARGET_LOOKUP_UNITS_H

#include "target/target.h"

enum { LOOKUP_TABLE_BYTES = 256 };

enum lookup_instruction { LOOKUP_VPERMI2B, LOOKUP_VPSHUFB, LOOKUP_TBX, LOOKUP_VLDRB };

struct lookup_unit {
    enum lookup_instruction instruction;
    int lanes, cost; /* of one look-up, in instructions */
};

/* NULL where so many lanes are better loaded one by one. */
const struct lookup_unit *lookup_unit_for(const struct target *target, int lanes);

#endif
