/* Totals. A task folds its contributions as it goes, reals as doubles, and the tasks' results are
 * then folded into the global in task order. */
#include "state/layout.h"
#include "world/world.h"

/* A task looks this far back for a record to fold into. */
enum { RECENT_RECORDS = 16 };

static bool is_real(rtk_scalar scalar) { return scalar == RTK_F32 || scalar == RTK_F64; }

static void fold(rtk_contribution *into, const rtk_contribution *from) {
    if (from->op == RTK_FOLD_ADD_) {
        if (is_real(from->scalar))
            into->real += from->real;
        else
            into->integer += from->integer;
        return;
    }
    const rtk_contribution *low = from->op == RTK_FOLD_MIN_ ? from : into,
                           *high = from->op == RTK_FOLD_MIN_ ? into : from;
    const bool improves = is_real(from->scalar)     ? low->real < high->real || into->real != into->real
                          : from->scalar == RTK_U64 ? low->integer < high->integer
                                                    : (int64_t)low->integer < (int64_t)high->integer;
    if (improves) into->integer = from->integer;
}

static void contribute(rtk_task_ *task, const rtk_type *type, rtk_contribution value) {
    const uint16_t channel = rtk_channel_of(task->world, type, RTK_TOTAL_);
    const rtk_contribution *oldest = (const void *)rtk_queue_block_begin(&task->queues[channel]);
    rtk_contribution *record = (void *)task->outboxes[channel].at;
    for (int i = 0; i < RECENT_RECORDS && record != oldest; i++)
        if ((--record)->offset == value.offset && record->op == value.op) {
            fold(record, &value);
            return;
        }
    if (value.offset >= type->size) {
        rtk_fail(rtk_task_error(task), RTK_ERROR_MISUSE, "%s adds up in %s with an index out of range",
                 task->running, type->name);
        return;
    }
    record = (void *)rtk_queue_push(task, channel, type, RTK_TOTAL_);
    if (record) *record = value;
}

void rtk_fold_real_(rtk_task_ *task, const rtk_type *type, size_t offset, rtk_scalar scalar, rtk_fold_ op,
                    double value) {
    if (op == RTK_FOLD_ADD_ || value == value)
        contribute(task, type,
                   (rtk_contribution){.offset = offset, .scalar = scalar, .op = op, .real = value});
}

void rtk_fold_integer_(rtk_task_ *task, const rtk_type *type, size_t offset, rtk_scalar scalar, rtk_fold_ op,
                       int64_t value) {
    contribute(task, type,
               (rtk_contribution){.offset = offset, .scalar = scalar, .op = op, .integer = (uint64_t)value});
}

static rtk_contribution load(const char *field, rtk_scalar scalar) {
    rtk_contribution value = {.scalar = scalar};
    float single;
    const size_t size = rtk_scalar_size(scalar);
    memcpy(scalar == RTK_F32 ? (void *)&single : &value.integer, field, size);
    if (scalar == RTK_F32) value.real = single;
    if (scalar == RTK_I8 || scalar == RTK_I16 || scalar == RTK_I32) {
        const uint64_t sign = UINT64_C(1) << (8 * size - 1);
        value.integer = (value.integer ^ sign) - sign;
    }
    return value;
}

static void store(char *field, rtk_contribution value) {
    const float single = value.scalar == RTK_F32 ? (float)value.real : 0;
    if (value.scalar == RTK_BOOL) value.integer = value.integer != 0;
    memcpy(field, value.scalar == RTK_F32 ? (const void *)&single : &value.integer,
           rtk_scalar_size(value.scalar));
}

/* `seeding` starts each minimum and maximum from one of its contributions, in place of zero. */
static void fold_tasks(const rtk_world *world, uint16_t channel, bool seeding) {
    rtk_kind *kind = world->channels.items[channel].kind;
    for (size_t i = 0; i < world->requesters.count; i++) {
        const rtk_queue *queue = &world->requesters.items[i]->queues[channel];
        for (const rtk_contribution *value = (const void *)queue->begin; value != (const void *)queue->end;
             value++) {
            char *field = kind->rows.items + value->offset;
            rtk_contribution total = load(field, value->scalar);
            fold(&total, value);
            if (!seeding || value->op != RTK_FOLD_ADD_) store(field, seeding ? *value : total);
            kind->moved = true;
        }
    }
}

void rtk_totals_apply(const rtk_world *world, const rtk_phase *phase, uint16_t channel) {
    rtk_kind *kind = world->channels.items[channel].kind;
    if (kind->is_total && kind->total_phase == phase->name_hash) {
        memset(kind->rows.items, 0, kind->type->size);
        kind->moved = true;
        fold_tasks(world, channel, true);
    }
    fold_tasks(world, channel, false);
}
