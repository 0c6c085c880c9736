/* A TML program's flags, which come from RETICK_OPTIONS since it has no say over its command line. */
#ifndef RETICK_SRC_TML_OPTIONS_H
#define RETICK_SRC_TML_OPTIONS_H

#include <retick/options.h>

enum { RTK_TML_OPTIONS_SIZE = 8192 };

typedef struct {
    rtk_options options;
    const char *name; /* of the program, in its recordings and messages */

    /* What those point into. */
    char text[RTK_TML_OPTIONS_SIZE];
    char executable[128];
} rtk_tml_options;

/* `text` may be NULL. The name is set even if this fails. */
bool rtk_tml_options_read(rtk_tml_options *result, const char *text, rtk_error *error);

#endif
