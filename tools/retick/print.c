/* JSON values as text, for programs and for people. */
#include "print.h"

#include "json.h"

#include "state/number.h"

#include <stdarg.h>

/* Whether 15 digits give back every real, as they do for floats, and so spare them a tail of noise. */
static bool fits_15_digits(json_t *value) {
    const double real = json_real_value(value);
    bool fits = real == 0 || tool_read_real(rtk_real_general(real, 15).text) == real;
    for (size_t i = 0; fits && i < json_array_size(value); i++)
        fits = fits_15_digits(json_array_get(value, i));
    for (void *at = json_object_iter(value); fits && at; at = json_object_iter_next(value, at))
        fits = fits_15_digits(json_object_iter_value(at));
    return fits;
}

void tool_print_inline(json_t *value) {
    const size_t precision = fits_15_digits(value) ? JSON_REAL_PRECISION(15) : 0;
    json_dumpf(value, stdout, JSON_ENSURE_ASCII | JSON_ENCODE_ANY | precision);
    json_decref(value);
}

void tool_print_json(json_t *value) {
    tool_print_inline(value);
    putchar('\n');
}

void tool_print_lines(const char *path, json_t *value) {
    for (size_t i = 0; i < json_array_size(value); i++)
        tool_print_lines(tool_format("%s[%zu]", path, i).message, json_incref(json_array_get(value, i)));

    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at)) {
        const rtk_error member = tool_format("%s%s%s", path, *path ? "." : "", json_object_iter_key(at));
        tool_print_lines(member.message, json_incref(json_object_iter_value(at)));
    }

    if (!json_is_array(value) && !json_is_object(value)) {
        printf("%s = ", path);
        tool_print_json(json_incref(value));
    }
    json_decref(value);
}

rtk_error tool_format(const char *format, ...) {
    rtk_error line;
    char text[sizeof line.message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    rtk_fail(&line, RTK_OK, "%s", text);
    return line;
}
