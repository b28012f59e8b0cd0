/* What a model was compiled from, as its header tells it. */
#ifndef TFCC_BACKEND_INTERFACE_ORIGIN_H
#define TFCC_BACKEND_INTERFACE_ORIGIN_H

struct origin {
    const char *source; /* the name of its file or folder; NULL if that is not to be told */
    const char *options;
};

#endif
