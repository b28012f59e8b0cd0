/* Other machines: how to build a program for each, and how to run it. */
#ifndef TFCC_TESTS_CROSS_MACHINES_H
#define TFCC_TESTS_CROSS_MACHINES_H

#define CORTEX_M_WITH(script, flags)                                                             \
    "arm-none-eabi-gcc -mthumb " flags " -nostartfiles --specs=nano.specs --specs=rdimon.specs " \
    "-T" script " -Wl,--gc-sections \"$SOURCE/samples/firmware/startup.c\""
#define CORTEX_M(flags) CORTEX_M_WITH("\"$SOURCE/samples/firmware/board.ld\"", flags)
#define BOARD(name) \
    "qemu-system-arm -M " name " -display none -serial none -monitor none -semihosting -kernel"

/* For the boards that have more memory than the smallest. */
#define ROOMY(flags) CORTEX_M_WITH("roomy.ld", flags)
#define MAKE_ROOMY_SCRIPT                                        \
    "sed 's/128K/512K/; s/0x00020000/0x01000000/; s/16K/512K/' " \
    "\"$SOURCE/samples/firmware/board.ld\" >roomy.ld\n"

#endif
