/* A copy is a run of pieces, each rounded up so that the next is aligned. */
#include "state/description.h"

#include "base/support.h"

static bool is_same_text(const char *a, const char *b) { return a == b || (a && b && strcmp(a, b) == 0); }

static bool is_same_field(const rtk_field *a, const rtk_field *b) {
    return a->scalar == b->scalar && a->offset == b->offset && a->size == b->size &&
           memcmp(a->inner_extents, b->inner_extents, sizeof a->inner_extents) == 0 &&
           is_same_text(a->name, b->name) &&
           (a->scalar != RTK_STRUCT || rtk_type_is_same(a->nested, b->nested));
}

bool rtk_type_is_same(const rtk_type *a, const rtk_type *b) {
    if (a == b) return true;
    if (!a || !b || a->size != b->size || a->field_count != b->field_count) return false;
    for (size_t i = 0; i < a->field_count; i++)
        if (!is_same_field(&a->fields[i], &b->fields[i])) return false;
    return is_same_text(a->name, b->name);
}

bool rtk_description_is_same(const rtk_region *a, const rtk_region *b) {
    return is_same_text(a->name, b->name) && is_same_text(a->handles, b->handles) &&
           rtk_type_is_same(a->type, b->type);
}

static size_t piece_size(size_t size) { return rtk_round_up(size, _Alignof(rtk_type)); }

static size_t text_size(const char *text) { return text ? piece_size(strlen(text) + 1) : 0; }

static size_t table_size(const rtk_type *type) {
    if (!type) return 0;
    size_t size =
        piece_size(sizeof *type) + text_size(type->name) + piece_size(type->field_count * sizeof(rtk_field));
    for (size_t i = 0; i < type->field_count; i++) {
        const rtk_field *field = &type->fields[i];
        size += text_size(field->name) + (field->scalar == RTK_STRUCT ? table_size(field->nested) : 0);
    }
    return size;
}

size_t rtk_description_size(const rtk_region *region) {
    return text_size(region->name) + text_size(region->handles) + table_size(region->type);
}

static void *copy_piece(const void *piece, size_t size, uint8_t **room) {
    void *copy = *room;
    rtk_copy(copy, piece, size);
    *room += piece_size(size);
    return copy;
}

static const char *copy_text(const char *text, uint8_t **room) {
    return text ? copy_piece(text, strlen(text) + 1, room) : NULL;
}

static const rtk_type *copy_table(const rtk_type *type, uint8_t **room) {
    if (!type) return NULL;
    rtk_field *fields = copy_piece(type->fields, type->field_count * sizeof *fields, room);
    for (size_t i = 0; i < type->field_count; i++) {
        fields[i].name = copy_text(fields[i].name, room);
        fields[i].nested = fields[i].scalar == RTK_STRUCT ? copy_table(fields[i].nested, room) : NULL;
    }
    const rtk_type copy = {.name = copy_text(type->name, room),
                           .size = type->size,
                           .alignment = type->alignment,
                           .fields = fields,
                           .field_count = type->field_count};
    return copy_piece(&copy, sizeof copy, room);
}

void rtk_description_copy(rtk_region *region, uint8_t **room) {
    region->name = copy_text(region->name, room);
    region->handles = copy_text(region->handles, room);
    region->type = copy_table(region->type, room);
}
