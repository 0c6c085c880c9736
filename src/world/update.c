/* A kind with no position is updated straight from its rows into its back buffer. One with a position is
 * visited in cell order, so that queries of neighbouring entities touch the same memory. That goes a block at
 * a time, and each block's results are then sent home to their rows. */
#include "world/update.h"

#include "world/grid.h"
#include "world/probe_hooks.h"

/* A system's loop keeps `next` on the stack. Larger structs are updated in place, one by one. */
enum { BLOCK_ROWS = 32, LARGEST_ON_STACK = 512 };

/* So much is copied at a time for the system of a trait, which then finds it in the nearest cache. */
enum { COPIED_BYTES = 4096 };

/* Entities that lie side by side. */
typedef struct {
    const char *in;
    char *out; /* NULL if no system of the group writes */
    size_t count;
    bool out_is_filled; /* by an earlier system */
} row_span;

static void run_one_by_one(const rtk_ctx *base, const rtk_system_ *system, const row_span *rows) {
    const size_t size = base->kind_->size;
    if (rows->out && !rows->out_is_filled) memcpy(rows->out, rows->in, rows->count * size);

    for (size_t i = 0; i < rows->count; i++) {
        char *next = rows->out ? rows->out + i * size : NULL;
        rtk_ctx ctx = *base;
        ctx.index_ += i;
        ctx.next_ = system->writes ? next : NULL;

        system->one(&ctx, rows->in + i * size + ctx.offset_, next ? next + ctx.offset_ : NULL);
        if (ctx.misuse_) rtk_task_misused_(ctx.task_, ctx.misuse_, ctx.misused_);
    }
}

/* A trait's loop writes only the trait, so the rows are copied for it. True on misuse. */
static bool copy_and_loop(rtk_ctx ctx, const rtk_system_ *system, const row_span *rows) {
    const size_t size = ctx.kind_->size;
    const size_t rows_per_copy = COPIED_BYTES / size + 1;
    assert(rows->out);

    uint32_t misuse = 0;
    for (size_t first = 0; first < rows->count; first += rows_per_copy) {
        const size_t count = RTK_MIN(rows_per_copy, rows->count - first);
        const char *in = rows->in + first * size;
        misuse |= system->loop(&ctx, in, memcpy(rows->out + first * size, in, count * size), count, true);
        ctx.index_ += count;
    }
    return misuse;
}

RTK_INLINE void run_system(const rtk_ctx *ctx, const rtk_system_ *system, const row_span *rows) {
    const bool is_for_trait = system->kind != ctx->kind_;
    if (ctx->kind_->size > LARGEST_ON_STACK && !is_for_trait) {
        run_one_by_one(ctx, system, rows);
        return;
    }

    const bool misused = is_for_trait && system->writes && !rows->out_is_filled
                             ? copy_and_loop(*ctx, system, rows)
                             : system->loop(ctx, rows->in, rows->out, rows->count, rows->out_is_filled);
    if (!misused) return;

    /* A loop only says that something was misused. The tick is lost anyway, so run it again to see what. */
    run_one_by_one(ctx, system, rows);
    rtk_fail(rtk_task_error(ctx->task_), RTK_ERROR_MISUSE,
             "%s misused the world, and did not do the same again", system->name);
}

static void run_probed(rtk_ctx ctx, const rtk_phase_system *entry, const row_span *rows) {
    const rtk_probe *probe = ctx.task_->world->probe;
    const size_t size = ctx.kind_->size;
    const size_t rows_per_call = probe->one_by_one ? 1 : rows->count;

    for (size_t first = 0; first < rows->count; first += rows_per_call) {
        const row_span piece = {.in = rows->in + first * size,
                                .out = rows->out ? rows->out + first * size : NULL,
                                .count = rows_per_call,
                                .out_is_filled = rows->out_is_filled};
        rtk_call call = {.task = ctx.task_,
                         .callable = entry->callable,
                         .ctx = &ctx,
                         .written = entry->system->writes ? piece.out : NULL,
                         .count = piece.count};

        rtk_probe_before(probe, &call);
        run_system(&ctx, entry->system, &piece);
        rtk_probe_after(probe, &call);
        ctx.index_ += rows_per_call;
    }
}

static void run_group(rtk_ctx *ctx, const char *in, char *out, size_t count) {
    rtk_task_ *task = ctx->task_;
    const rtk_group *group = task->group;
    row_span rows = {.in = in, .out = out, .count = count};

    for (size_t i = 0; i < group->systems.count; i++) {
        const rtk_phase_system *entry = &group->systems.items[i];
        task->running = entry->system->name;
        ctx->key_ = entry->key;
        ctx->offset_ = entry->offset;

        if (task->world->probe)
            run_probed(*ctx, entry, &rows);
        else
            run_system(ctx, entry->system, &rows);
        rows.out_is_filled |= entry->system->writes;
    }
}

/* Updates `count` entities of the grid's sorted copy into a block, and scatters that to the back buffer. */
static void run_through_block(rtk_ctx *ctx, const rtk_kind *kind, size_t count) {
    _Alignas(RTK_CACHE_LINE) char block[BLOCK_ROWS * LARGEST_ON_STACK];
    const size_t size = kind->type->size;
    const uint32_t *home_rows = kind->grid->order + ctx->index_;
    char *back = kind->back.items;
    assert(count * size <= sizeof block);

    for (size_t i = 0; i < count; i++) rtk_prefetch(back + home_rows[i] * size);
    run_group(ctx, kind->grid->rows + ctx->index_ * size, block, count);
    for (size_t i = 0; i < count; i++) rtk_copy_row(back + home_rows[i] * size, block + i * size, size);
}

static void run_in_cell_order(rtk_ctx *ctx, const rtk_task_ *task) {
    const rtk_kind *kind = task->kind;
    const bool is_large = kind->type->size > LARGEST_ON_STACK;
    const size_t end = (size_t)task->first + task->count;
    ctx->order_ = kind->grid->order;

    while (ctx->index_ < end) {
        const size_t count = is_large ? 1 : RTK_MIN(end - ctx->index_, (size_t)BLOCK_ROWS);
        const char *in = kind->grid->rows + ctx->index_ * kind->type->size;
        if (!task->group->writes)
            run_group(ctx, in, NULL, count);
        else if (is_large)
            run_group(ctx, in, rtk_column_at(&kind->back, rtk_row(ctx)), count);
        else
            run_through_block(ctx, kind, count);
        ctx->index_ += count;
    }
}

void rtk_task_update(rtk_task_ *task, rtk_ctx ctx) {
    const rtk_kind *kind = task->kind;
    ctx.index_ = task->first;
    if (kind->grid) {
        run_in_cell_order(&ctx, task);
        return;
    }

    char *out = task->group->writes ? rtk_column_at(&kind->back, task->first) : NULL;
    run_group(&ctx, rtk_column_at(&kind->rows, task->first), out, task->count);
}
