/* Splitting text into arguments as a shell does, but with quotes only: a backslash is an ordinary character.
 */
#include "base/arguments.h"

#include <string.h>

static const char white_space[] = " \t\r\n\v\f";

/* Drops the quotes of the argument at `*text`, ends it, and moves past it. Gives a quote that was left open,
 * or 0. */
static char take_argument(char **text) {
    char *in = *text, *out = *text, quote = 0;
    for (; *in && (quote || !strchr(white_space, *in)); in++) {
        const bool is_quote = quote ? *in == quote : *in == '"' || *in == '\'';
        if (is_quote)
            quote = (char)(quote ? 0 : *in);
        else
            *out++ = *in;
    }
    *text = in + (*in != 0);
    *out = 0;
    return quote;
}

bool rtk_split_arguments(char *text, int *argc, char **argv, int capacity, rtk_error *error) {
    for (*argc = 1; *(text += strspn(text, white_space));) {
        if (*argc == capacity)
            return rtk_fail(error, RTK_ERROR_LIMIT, "there are more than %d arguments", capacity - 1);
        argv[(*argc)++] = text;
        const char open_quote = take_argument(&text);
        if (open_quote) return rtk_fail(error, RTK_ERROR_ARGUMENT, "a %c has no partner", open_quote);
    }
    return true;
}
