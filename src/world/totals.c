/* Totals. A task folds its contributions into one record for each number, reals as doubles, and the tasks'
 * results are then folded into the global in task order. */
#include "world/world.h"

static void fold(rtk_value *into, const rtk_contribution *contribution) {
    const rtk_value *from = &contribution->value;
    if (contribution->op == RTK_FOLD_ADD_) {
        if (rtk_scalar_is_real(from->scalar))
            into->real += from->real;
        else
            into->integer += from->integer;
        return;
    }
    const rtk_value *low = contribution->op == RTK_FOLD_MIN_ ? from : into, *high = low == from ? into : from;
    const bool improves = rtk_scalar_is_real(from->scalar)
                              ? low->real < high->real || into->real != into->real
                          : from->scalar == RTK_U64 ? low->integer < high->integer
                                                    : (int64_t)low->integer < (int64_t)high->integer;
    if (improves) *into = *from;
}

/* An index that is out of range leads out of the field that the caller named. */
static bool stays_in_field(const rtk_type *type, const rtk_contribution *value) {
    const size_t length = strcspn(value->text, "[. ");
    for (const rtk_field *field = type->fields; field < type->fields + type->field_count; field++)
        if (value->offset - field->offset < field->size)
            return strncmp(field->name, value->text, length) == 0 && !field->name[length];
    return !type->field_count && value->offset < type->size;
}

static void contribute(rtk_task_ *task, const rtk_type *type, const void *in_scrap, rtk_contribution value) {
    const uint16_t channel = rtk_channel_of(task->world, type, RTK_TOTAL_);
    value.offset = (uintptr_t)in_scrap - (uintptr_t)type->scrap_;
    char **place = rtk_queue_find(task, channel, (uint64_t)value.offset << 2 | value.op);
    if (!place) return;
    rtk_contribution *record = (void *)*place;
    if ((!record || record->text != value.text) && !stays_in_field(type, &value)) {
        rtk_fail(rtk_task_error(task), RTK_ERROR_MISUSE, "%s adds up in %s.%s with an index out of range",
                 task->running, type->name, value.text);
    } else if (record) {
        fold(&record->value, &value);
    } else if ((*place = rtk_queue_push(task, channel, type, RTK_TOTAL_)) != NULL) {
        memcpy(*place, &value, sizeof value);
    }
}

void rtk_fold_real_(rtk_task_ *task, const rtk_type *type, const char *text, const void *in_scrap,
                    rtk_scalar scalar, rtk_fold_ op, double value) {
    if (op == RTK_FOLD_ADD_ || value == value)
        contribute(task, type, in_scrap,
                   (rtk_contribution){.text = text, .op = op, .value = {scalar, .real = value}});
}

void rtk_fold_integer_(rtk_task_ *task, const rtk_type *type, const char *text, const void *in_scrap,
                       rtk_scalar scalar, rtk_fold_ op, int64_t value) {
    rtk_value number = {scalar, .integer = (uint64_t)value};
    if (op != RTK_FOLD_ADD_ && scalar != RTK_U64)
        number = rtk_value_as((rtk_value){RTK_I64, .integer = (uint64_t)value}, scalar);
    contribute(task, type, in_scrap, (rtk_contribution){.text = text, .op = op, .value = number});
}

/* `seeding` starts each minimum and maximum from one of its contributions, in place of zero. */
static void fold_tasks(const rtk_channel *channel, bool seeding) {
    rtk_kind *kind = channel->kind;
    for (const rtk_queue *queue = channel->first; queue; queue = queue->next_on_channel) {
        for (const rtk_contribution *value = (const void *)queue->begin; value != (const void *)queue->end;
             value++) {
            char *field = kind->rows.items + value->offset;
            rtk_value total = rtk_value_load(value->value.scalar, field);
            fold(&total, value);
            if (!seeding || value->op != RTK_FOLD_ADD_)
                rtk_value_store(seeding ? value->value : total, field);
        }
    }
}

void rtk_totals_apply(rtk_world *world, const rtk_phase *phase, const rtk_channel *channel) {
    rtk_kind *kind = channel->kind;
    if (kind->is_total && kind->total_phase == phase->name_hash) {
        memset(kind->rows.items, 0, kind->type->size);
        fold_tasks(channel, true);
    }
    fold_tasks(channel, false);
    rtk_world_note_change(world, kind);
}
