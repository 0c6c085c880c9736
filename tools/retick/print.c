/* State and events as JSON values, and those as text. */
#include "tool.h"

#include "state/place.h"

#include <stdarg.h>
#include <stdlib.h>

enum { FLAGS = JSON_ENSURE_ASCII | JSON_ENCODE_ANY };

static json_t *spell(const uint8_t *bytes, size_t size, bool all_hex) {
    char *text = malloc(4 * size + 1), *at = text;
    for (size_t i = 0; text && i < size; i++)
        at += snprintf(at, 5,
                       all_hex                              ? "%02x"
                       : bytes[i] < 0x7f && bytes[i] >= ' ' ? "%c"
                                                            : "\\x%02x",
                       bytes[i]);
    json_t *string = text ? json_stringn(text, (size_t)(at - text)) : NULL;
    free(text);
    return string;
}

json_t *tool_text(const char *text, size_t size) {
    const size_t length = strnlen(text, size);
    json_t *string = memchr(text, 0x7f, length) ? NULL : json_stringn(text, length);
    return string ? string : spell((const uint8_t *)text, length, false);
}

static double read_real(const char *text) {
    rtk_number number;
    return rtk_number_read(&text, &number) ? number.nearest_double : (double)NAN;
}

/* What JSON has no number for is a string. */
static json_t *number(rtk_scalar scalar, const uint8_t *bytes) {
    const rtk_value value = rtk_value_load(scalar, bytes);
    char text[RTK_VALUE_TEXT];
    rtk_value_text(value, text);
    if (scalar == RTK_BOOL) return json_boolean(value.integer);
    if (rtk_scalar_is_real(scalar))
        return isfinite(value.real) ? json_real(read_real(text)) : json_string(text);
    return scalar == RTK_ENTITY || (scalar == RTK_U64 && value.integer > INT64_MAX)
               ? json_string(text)
               : json_integer((json_int_t)value.integer);
}

static json_t *element(const rtk_field *field, const uint8_t *bytes) {
    if (field->scalar == RTK_STRUCT) return tool_value(field->nested, bytes, field->nested->size);
    if (field->scalar == RTK_VEC2)
        return json_pack("{so so}", "x", number(RTK_F32, bytes), "y", number(RTK_F32, bytes + 4));
    return number(field->scalar, bytes);
}

/* Whether chars end in a terminator, with only zeros after it. */
static bool is_text(const uint8_t *bytes, size_t size) {
    const uint8_t *end = memchr(bytes, 0, size);
    if (!end) return false;
    while (end < bytes + size && !*end) end++;
    return end == bytes + size;
}

/* The `size` bytes of one row along `axis` of an array. */
static json_t *row_value(const rtk_field *field, const rtk_array_shape *shape, size_t axis,
                         const uint8_t *bytes, size_t size) {
    const bool is_innermost = axis + 1 == shape->rank;
    if (is_innermost && field->scalar == RTK_CHAR && is_text(bytes, size))
        return tool_text((const char *)bytes, size);

    json_t *array = json_array();
    for (size_t i = 0; i < shape->extents[axis]; i++) {
        const size_t step = size / shape->extents[axis];
        json_array_append_new(array, is_innermost
                                         ? element(field, bytes + i * step)
                                         : row_value(field, shape, axis + 1, bytes + i * step, step));
    }
    return array;
}

static json_t *field_value(const rtk_field *field, const uint8_t *bytes) {
    if (field->size && !rtk_field_is_array(field)) return element(field, bytes);
    const rtk_array_shape shape = rtk_field_shape(field);
    return row_value(field, &shape, 0, bytes, field->size);
}

json_t *tool_value(const rtk_type *type, const void *data, size_t size) {
    if (rtk_type_is_opaque(type)) return spell(data, size, true);
    if (size != type->size)
        return field_value(&(rtk_field){.scalar = RTK_STRUCT, .size = size, .nested = type}, data);
    json_t *object = json_object();
    for (const rtk_field *field = type->fields; field < type->fields + type->field_count; field++) {
        json_t *name = tool_text(field->name, RTK_MAX_TEXT);
        json_object_set_new(object, json_string_value(name),
                            field_value(field, (const uint8_t *)data + field->offset));
        json_decref(name);
    }
    return object;
}

json_t *tool_event(const rtk_recording *recording, size_t index) {
    rtk_event event;
    int64_t tick;
    if (!rtk_journal_event(recording->journal, index, &event, &tick)) return NULL;
    const rtk_type *type = event.type < recording->schema.event_types.count
                               ? recording->schema.event_types.items[event.type]
                               : NULL;
    const char *place;
    rtk_value value;
    char text[RTK_VALUE_TEXT];
    if (rtk_setting_read(&event, &place, &value)) {
        rtk_value_text(value, text);
        return json_pack("{sI ss si s{so ss}}", "tick", (json_int_t)tick, "type", "(set)", "source", 0,
                         "data", "place", tool_text(place, RTK_PLACE_TEXT), "value", text);
    }
    json_t *name = type                              ? tool_text(type->name, RTK_MAX_TEXT)
                   : event.type == RTK_EVENT_DROPPED ? json_string("(dropped)")
                                                     : json_integer(event.type);
    return json_pack("{sI so si so}", "tick", (json_int_t)tick, "type", name, "source", (int)event.source,
                     "data", tool_value(type, event.data, event.size));
}

/* Whether 15 digits give back every real, as they do for floats, and so spare them a tail of noise. */
static bool is_brief(json_t *value) {
    const double real = json_real_value(value);
    bool brief = real == 0 || read_real(rtk_real_general(real, 15).text) == real;
    for (size_t i = 0; brief && i < json_array_size(value); i++) brief = is_brief(json_array_get(value, i));
    for (void *at = json_object_iter(value); brief && at; at = json_object_iter_next(value, at))
        brief = is_brief(json_object_iter_value(at));
    return brief;
}

void tool_print_inline(json_t *value) {
    json_dumpf(value, stdout, FLAGS | (is_brief(value) ? JSON_REAL_PRECISION(15) : 0));
    json_decref(value);
}

void tool_print_json(json_t *value) {
    tool_print_inline(value);
    putchar('\n');
}

void tool_print_lines(const char *path, json_t *value) {
    rtk_error longer; /* which makes a file's names safe to print */
    for (size_t i = 0; i < json_array_size(value); i++) {
        rtk_fail(&longer, RTK_OK, "%s[%zu]", path, i);
        tool_print_lines(longer.message, json_incref(json_array_get(value, i)));
    }
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at)) {
        rtk_fail(&longer, RTK_OK, "%s%s%s", path, *path ? "." : "", json_object_iter_key(at));
        tool_print_lines(longer.message, json_incref(json_object_iter_value(at)));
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
