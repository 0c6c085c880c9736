/* A schema lists the types, the regions and the event types. Sections may follow, each a tag, a size and
 * that many bytes, in rising order of tags. A section is written only if it has something to say, and a
 * reader passes over those that it does not know. */
#include "state/schema.h"

#include "state/layout.h"
#include "state/regions.h"

enum { SECTION_SHAPES = 1 };

typedef RTK_ARRAY(const rtk_type *) type_list;

/* From 1. 0 for none. */
static size_t number_of(const type_list *list, const rtk_type *type) {
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] == type) return i + 1;
    return 0;
}

/* Nested types come before their users. */
static void list_type(rtk_packer *out, type_list *list, const rtk_type *type) {
    if (!type || number_of(list, type)) return;
    for (size_t i = 0; i < type->field_count; i++)
        if (type->fields[i].scalar == RTK_STRUCT) list_type(out, list, type->fields[i].nested);
    out->failed |= !rtk_array_push(out->allocator, list, type);
}

static void write_types(rtk_packer *out, const type_list *list) {
    rtk_put(out, list->count);
    for (size_t i = 0; i < list->count; i++) {
        const rtk_type *type = list->items[i];
        rtk_put_text(out, type->name);
        rtk_put(out, type->size);
        rtk_put(out, type->alignment);
        rtk_put(out, type->field_count);
        for (size_t f = 0; f < type->field_count; f++) {
            const rtk_field *field = &type->fields[f];
            rtk_put_text(out, field->name);
            rtk_put(out, field->scalar);
            rtk_put(out, field->offset);
            rtk_put(out, field->size);
            if (field->scalar == RTK_STRUCT) rtk_put(out, number_of(list, field->nested));
        }
    }
}

/* For each array of several dimensions: its number among the fields of all types, its rank less one, and
 * its inner extents. */
static void write_shapes(rtk_packer *out, const type_list *list) {
    size_t number = 0;
    for (size_t i = 0; i < list->count; i++)
        for (size_t f = 0; f < list->items[i]->field_count; f++, number++) {
            const rtk_field *field = &list->items[i]->fields[f];
            if (!field->inner_extents[0]) continue;
            const rtk_array_shape shape = rtk_field_shape(field);
            rtk_put(out, number);
            rtk_put(out, shape.rank - 1);
            for (size_t axis = 1; axis < shape.rank; axis++) rtk_put(out, shape.extents[axis]);
        }
}

static void write_section(rtk_packer *out, unsigned tag, void (*write)(rtk_packer *, const type_list *),
                          const type_list *list) {
    rtk_packer section = {.allocator = out->allocator};
    write(&section, list);
    if (section.bytes.count) {
        rtk_put(out, tag);
        rtk_put(out, section.bytes.count);
        rtk_put_bytes(out, section.bytes.items, section.bytes.count);
    }
    out->failed |= section.failed;
    rtk_packer_free(&section);
}

bool rtk_schema_write(rtk_packer *out, const rtk_sim *sim, rtk_error *error) {
    const size_t start = out->bytes.count;
    type_list list = {0};
    size_t regions = 0;
    for (uint32_t i = 0; i < rtk_sim_region_count(sim); i++) {
        const rtk_region region = rtk_sim_region(sim, i);
        if (!region.constant) list_type(out, &list, region.type);
        regions += !region.constant;
    }
    for (uint32_t i = 0; i < sim->event_type_count; i++) list_type(out, &list, sim->event_types[i]);
    write_types(out, &list);
    rtk_put(out, regions);
    for (uint32_t i = 0; i < rtk_sim_region_count(sim); i++) {
        const rtk_region region = rtk_sim_region(sim, i);
        if (region.constant) continue;
        rtk_put_text(out, region.name);
        rtk_put(out, number_of(&list, region.type));
        rtk_put_text(out, region.handles);
    }
    rtk_put(out, sim->event_type_count);
    for (uint32_t i = 0; i < sim->event_type_count; i++) rtk_put(out, number_of(&list, sim->event_types[i]));
    write_section(out, SECTION_SHAPES, write_shapes, &list);
    rtk_array_free(out->allocator, &list);
    if (out->failed) return rtk_fail_memory(error, "the field tables");
    /* Nothing may be written that could not be read. */
    rtk_schema trial;
    const bool readable = rtk_schema_read(
        &trial, (rtk_unpacker){.at = out->bytes.items + start, .left = out->bytes.count - start},
        out->allocator, error);
    rtk_schema_free(&trial);
    return readable;
}

typedef struct {
    rtk_schema *schema;
    rtk_unpacker in;
    uint32_t weights[RTK_MAX_SCHEMA_ITEMS]; /* by type: its fields, nested ones included */
    uint64_t weight;                        /* of all types and their uses */
} parser;

static const rtk_type *read_reference(parser *p, uint64_t *weight) {
    const size_t number = (size_t)rtk_get_number(&p->in, p->schema->types.count);
    if (number) *weight += p->weights[number - 1];
    p->in.failed |= *weight > RTK_MAX_SCHEMA_FIELDS;
    return number ? &p->schema->types.items[number - 1] : NULL;
}

static void read_type(parser *p) {
    rtk_schema *schema = p->schema;
    rtk_unpacker *in = &p->in;
    rtk_type type = {.name = rtk_get_text(in, RTK_MAX_TEXT),
                     .fields = schema->fields.items + schema->fields.count};
    type.size = (size_t)rtk_get_number(in, RTK_MAX_STATE);
    type.alignment = (size_t)rtk_get_number(in, 4096);
    type.field_count = (size_t)rtk_get_number(
        in, RTK_MIN(schema->fields.capacity - schema->fields.count, (size_t)RTK_MAX_SCHEMA_ITEMS));
    uint64_t weight = type.field_count;
    for (size_t i = 0; i < type.field_count; i++) {
        rtk_field *field = &schema->fields.items[schema->fields.count++];
        *field = (rtk_field){.name = rtk_get_text(in, RTK_MAX_TEXT)};
        field->scalar = (rtk_scalar)rtk_get_number(in, RTK_STRUCT);
        field->offset = (size_t)rtk_get_number(in, RTK_MAX_STATE);
        field->size = (size_t)rtk_get_number(in, RTK_MAX_STATE);
        field->nested = field->scalar == RTK_STRUCT ? read_reference(p, &weight) : NULL;
    }
    p->weight += weight;
    in->failed |= p->weight > RTK_MAX_SCHEMA_FIELDS;
    p->weights[schema->types.count] = (uint32_t)weight;
    schema->types.items[schema->types.count++] = type;
}

static void read_shapes(rtk_schema *schema, rtk_unpacker *in) {
    for (size_t least = 0; in->left && !in->failed;) {
        const size_t number = (size_t)rtk_get_number(in, RTK_MAX_SCHEMA_FIELDS);
        const size_t count = (size_t)rtk_get_number(in, RTK_MAX_DIMENSIONS - 1);
        in->failed |= number < least || number >= schema->fields.count;
        for (size_t i = 0; i < count && !in->failed; i++)
            schema->fields.items[number].inner_extents[i] = (uint32_t)rtk_get_number(in, RTK_MAX_STATE);
        least = number + 1;
    }
}

static void read_sections(rtk_schema *schema, rtk_unpacker *in) {
    for (uint64_t last_tag = 0; in->left && !in->failed;) {
        const uint64_t tag = rtk_get_number(in, UINT32_MAX);
        rtk_unpacker section = {.left = (size_t)rtk_get_number(in, in->left)};
        section.at = rtk_get_bytes(in, section.left);
        in->failed |= tag <= last_tag;
        if (!in->failed && tag == SECTION_SHAPES) read_shapes(schema, &section);
        in->failed |= section.failed;
        last_tag = tag;
    }
}

static bool parse(parser *p) {
    rtk_schema *schema = p->schema;
    const rtk_allocator *allocator = &schema->allocator;
    size_t count = (size_t)rtk_get_number(&p->in, RTK_MAX_SCHEMA_ITEMS);
    /* They point at each other, so neither array may move. A field takes at least four bytes. */
    if (!rtk_array_reserve(allocator, &schema->types, count) ||
        !rtk_array_reserve(allocator, &schema->fields,
                           RTK_MIN(p->in.left / 4, (size_t)RTK_MAX_SCHEMA_FIELDS) + 1))
        return false;
    while (count-- && !p->in.failed) read_type(p);
    for (count = (size_t)rtk_get_number(&p->in, RTK_MAX_SCHEMA_ITEMS); count-- && !p->in.failed;) {
        rtk_region region = {.name = rtk_get_text(&p->in, RTK_MAX_TEXT)};
        region.type = read_reference(p, &p->weight);
        region.handles = rtk_get_text(&p->in, RTK_MAX_TEXT);
        if (!*region.handles) region.handles = NULL;
        p->in.failed |= rtk_snapshot_find(&schema->shape, region.name, 0) != NULL;
        if (!rtk_array_push(allocator, &schema->shape.regions, region)) return false;
    }
    for (count = (size_t)rtk_get_number(&p->in, RTK_MAX_SCHEMA_ITEMS); count-- && !p->in.failed;) {
        const rtk_type *type = read_reference(p, &p->weight);
        p->in.failed |= !type;
        if (!rtk_array_push(allocator, &schema->event_types, type)) return false;
    }
    read_sections(schema, &p->in);
    return true;
}

bool rtk_schema_read(rtk_schema *schema, rtk_unpacker in, const rtk_allocator *allocator, rtk_error *error) {
    *schema = (rtk_schema){.allocator = *allocator, .shape = {.allocator = *allocator}};
    if (!rtk_bytes_append(allocator, &schema->text, in.at, in.left))
        return rtk_fail_memory(error, "the field tables");
    parser p = {.schema = schema, .in = {schema->text.items, in.left, in.failed}};
    if (!parse(&p)) return rtk_fail_memory(error, "the field tables");
    if (!rtk_unpacked_all(&p.in))
        return rtk_fail(error, RTK_ERROR_DATA,
                        "the field tables are malformed, or over the limits of %d types or regions, "
                        "%d fields, %d bytes in a name and 1 GiB in a type",
                        RTK_MAX_SCHEMA_ITEMS, RTK_MAX_SCHEMA_FIELDS, RTK_MAX_TEXT - 1);
    rtk_error cause;
    for (size_t i = 0; i < schema->types.count; i++)
        if (!rtk_type_check(&schema->types.items[i], &cause))
            return rtk_fail(error, RTK_ERROR_DATA, "%s", cause.message);
    return true;
}

void rtk_schema_free(rtk_schema *schema) {
    rtk_array_free(&schema->allocator, &schema->text);
    rtk_array_free(&schema->allocator, &schema->types);
    rtk_array_free(&schema->allocator, &schema->fields);
    rtk_array_free(&schema->allocator, &schema->event_types);
    rtk_snapshot_free(&schema->shape);
}
