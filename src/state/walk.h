/* The walk over a field table and the tables nested in it, in order of offset:
 *
 *     rtk_walk walk;
 *     for (rtk_walk_values(&walk, type); rtk_walk_next(&walk);)
 *         if (walk.scalar == RTK_BOOL) memset(row + walk.offset, 0, walk.field->size);
 *
 * A step is a whole field, so an array of a million numbers is one step. The walk keeps a stack with a level
 * for each struct that it is in. */
#ifndef RETICK_SRC_WALK_H
#define RETICK_SRC_WALK_H

#include "base/support.h"
#include "state/layout.h"

typedef struct {
    const rtk_type *type;
    const rtk_field *next; /* the field after the one that the walk is at, or inside */
    size_t start;          /* the offset of the struct that the walk is in */
    size_t end;            /* of the last struct that it will visit at this level */
    size_t copies;         /* of the struct in the outermost one */
} rtk_walk_level;

typedef struct {
    /* Where the walk is. */
    const rtk_field *field;
    rtk_scalar scalar; /* of the field's leaves, so RTK_F32 for a vector; or RTK_STRUCT */
    size_t offset;     /* from the start of the outermost struct */
    size_t depth;      /* 0 for the outermost struct's own fields */

    bool visits_values;
    rtk_walk_level levels[RTK_MAX_NESTING + 1];
} rtk_walk;

/* Begins a walk that meets each field of the table once, and a struct field before its own fields. In an
 * array of structs it goes through the first only. An opaque type has no fields. */
RTK_INLINE void rtk_walk_table(rtk_walk *walk, const rtk_type *type);
/* Begins a walk that meets every byte but padding once. It goes through each struct of an array, and does not
 * stop at struct fields themselves. */
RTK_INLINE void rtk_walk_values(rtk_walk *walk, const rtk_type *type);
/* Moves to the first field or the next. False at the end. */
RTK_INLINE bool rtk_walk_next(rtk_walk *walk);

/* Begins a walk over values at the field that has the byte at `offset` in an array of `type`, by binary
 * search. False if that byte is padding. */
bool rtk_walk_to(rtk_walk *walk, const rtk_type *type, size_t offset);

/* Goes through two tables with equally many fields side by side, until `matches` is false of a pair of
 * fields. It must be false unless they have one scalar and, if they are structs, equally many fields. */
static inline bool rtk_tables_match(const rtk_type *a, const rtk_type *b,
                                    bool (*matches)(const rtk_field *, const rtk_field *)) {
    for (size_t i = 0; i < a->field_count; i++) {
        const rtk_field *in_a = &a->fields[i];
        const rtk_field *in_b = &b->fields[i];
        if (!matches(in_a, in_b)) return false;
        if (in_a->scalar == RTK_STRUCT && !rtk_tables_match(in_a->nested, in_b->nested, matches))
            return false;
    }
    return true;
}

/* The field that the walk is at or inside, at any depth up to its own. */
static inline const rtk_field *rtk_walk_field_at(const rtk_walk *walk, size_t depth) {
    return walk->levels[depth].next - 1;
}

/* How many times the field occurs in the outermost struct. It is over 1 inside an array of structs. */
static inline size_t rtk_walk_copies(const rtk_walk *walk) { return walk->levels[walk->depth].copies; }

/* ---- The steps, which are inline since every hash of a region takes a walk ---- */

RTK_INLINE void rtk_walk_begin(rtk_walk *walk, const rtk_type *type, bool visits_values) {
    static const rtk_type no_fields = {.size = 1};
    if (rtk_type_is_opaque(type)) type = &no_fields;

    walk->scalar = RTK_U8; /* anything but a struct, which the next step would enter */
    walk->depth = 0;
    walk->visits_values = visits_values;
    walk->levels[0] = (rtk_walk_level){.type = type, .next = type->fields, .end = type->size, .copies = 1};
}

RTK_INLINE void rtk_walk_table(rtk_walk *walk, const rtk_type *type) { rtk_walk_begin(walk, type, false); }

RTK_INLINE void rtk_walk_values(rtk_walk *walk, const rtk_type *type) { rtk_walk_begin(walk, type, true); }

RTK_INLINE void rtk_walk_take_field(rtk_walk *walk, rtk_walk_level *level) {
    walk->field = level->next++;
    walk->offset = level->start + walk->field->offset;
    walk->scalar = rtk_leaf_scalar(walk->field->scalar);

    /* A table that was never checked may go deeper than the stack. What lies below counts as bytes. */
    if (walk->scalar == RTK_STRUCT && walk->depth == RTK_MAX_NESTING) walk->scalar = RTK_U8;
}

RTK_INLINE void rtk_walk_enter_struct(rtk_walk *walk) {
    assert(walk->scalar == RTK_STRUCT && walk->depth < RTK_MAX_NESTING);
    const rtk_field *field = walk->field;
    const rtk_type *nested = field->nested;
    const size_t copies = rtk_walk_copies(walk) * (field->size / nested->size);
    walk->levels[++walk->depth] =
        (rtk_walk_level){.type = nested,
                         .next = nested->fields,
                         .start = walk->offset,
                         .end = walk->offset + (walk->visits_values ? field->size : nested->size),
                         .copies = copies};
}

RTK_INLINE bool rtk_walk_level_has_field(const rtk_walk_level *level) {
    return level->type->field_count && level->next < level->type->fields + level->type->field_count;
}

RTK_INLINE bool rtk_walk_next(rtk_walk *walk) {
    if (walk->scalar == RTK_STRUCT) rtk_walk_enter_struct(walk);
    for (;;) {
        rtk_walk_level *level = &walk->levels[walk->depth];
        if (rtk_walk_level_has_field(level)) {
            rtk_walk_take_field(walk, level);
            if (walk->scalar != RTK_STRUCT || !walk->visits_values) return true;
            rtk_walk_enter_struct(walk);
        } else if (level->start + level->type->size < level->end) {
            level->start += level->type->size;
            level->next = level->type->fields;
        } else if (walk->depth) {
            walk->depth--;
        } else {
            return false;
        }
    }
}

#endif
