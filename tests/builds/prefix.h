/* The start of a script that installs tfcc, moves it to ./prefix, and puts it on the PATH. */
#ifndef TFCC_TESTS_BUILDS_PREFIX_H
#define TFCC_TESTS_BUILDS_PREFIX_H

#define WITH_PREFIX                                                                       \
    "\"$CMAKE\" --install \"$BUILD\" --prefix \"$PWD/staging\" >log; mv staging prefix\n" \
    "PATH=$PWD/prefix/bin:$PATH\n"

#endif
