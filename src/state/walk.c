/* Taking a walk straight to an offset. Its steps are inline, in the header. */
#include "state/walk.h"

bool rtk_walk_to(rtk_walk *walk, const rtk_type *type, size_t offset) {
    rtk_walk_values(walk, type);
    for (;;) {
        rtk_walk_level *level = &walk->levels[walk->depth];
        const rtk_field *fields = level->type->fields;
        const size_t count = level->type->field_count;
        const size_t within = (offset - level->start) % level->type->size;
        level->start = offset - within;

        size_t index;
        RTK_BISECT(index, count, fields[index].offset + fields[index].size <= within);
        if (index == count || fields[index].offset > within) return false;

        level->next = &fields[index];
        rtk_walk_take_field(walk, level);
        if (walk->scalar != RTK_STRUCT) return true;
        rtk_walk_enter_struct(walk);
    }
}
