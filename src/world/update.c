/* Running a group's systems over one task's entities. */
#include "world/grid.h"
#include "world/probe.h"

/* A kind with a position is visited in cell order, a block at a time, and each block's results are
 * then sent home to their rows. Structs over the limit are updated in place, one by one. */
enum { BLOCK = 32, LARGEST_ON_STACK = 512 };

static void run_one(rtk_ctx ctx, const rtk_system_ *system, size_t offset, const char *self, char *next) {
    ctx.index_ += offset;
    ctx.next_ = system->writes ? next : NULL;
    system->one(&ctx, self, next);
    if (ctx.misuse_) rtk_task_misused_(ctx.task_, ctx.misuse_, ctx.misused_);
}

static void run_system(const rtk_ctx *ctx, const rtk_system_ *system, const char *in, char *out, size_t count,
                       bool filled) {
    const size_t size = ctx->kind_->size;
    if (size <= LARGEST_ON_STACK && !system->loop(ctx, in, out, count, filled)) return;
    /* A loop only says that something was misused. The tick is lost anyway, so run it again to see what. */
    if (out && !filled) memcpy(out, in, count * size);
    for (size_t i = 0; i < count; i++) run_one(*ctx, system, i, in + i * size, out ? out + i * size : NULL);
    if (size <= LARGEST_ON_STACK)
        rtk_fail(rtk_task_error(ctx->task_), RTK_ERROR_MISUSE,
                 "%s misused the world, and did not do the same again", system->name);
}

static void run_probed(rtk_ctx ctx, const rtk_rule *rule, const char *in, char *out, size_t count,
                       bool filled) {
    const rtk_probe *probe = ctx.task_->world->probe;
    const size_t size = ctx.kind_->size, piece = probe->one_by_one ? 1 : count;
    for (size_t at = 0; at < count; at += piece, ctx.index_ += piece) {
        char *next = out ? out + at * size : NULL;
        rtk_call call = {ctx.task_, rule->callable, &ctx, rule->system->writes ? next : NULL, .count = piece};
        rtk_probe_before(probe, &call);
        run_system(&ctx, rule->system, in + at * size, next, piece, filled);
        rtk_probe_after(probe, &call);
    }
}

/* `out` is NULL if no system writes. */
static void run_rules(rtk_ctx ctx, const char *in, char *out, size_t count) {
    rtk_task_ *task = ctx.task_;
    const rtk_group *group = task->group;
    bool filled = false;
    for (const rtk_rule *rule = group->rules.items; rule < group->rules.items + group->rules.count; rule++) {
        task->running = rule->system->name;
        ctx.key_ = rule->key;
        if (task->world->probe)
            run_probed(ctx, rule, in, out, count, filled);
        else
            run_system(&ctx, rule->system, in, out, count, filled);
        filled |= rule->system->writes;
    }
}

static void run_in_cell_order(rtk_ctx ctx, const rtk_task_ *task) {
    const rtk_kind *kind = task->kind;
    const uint32_t *order = kind->grid->order;
    const size_t size = kind->type->size, end = (size_t)task->first + task->count;
    const bool writes = task->group->writes;
    _Alignas(RTK_CACHE_LINE) char block[BLOCK * LARGEST_ON_STACK];
    ctx.order_ = order;
    while (ctx.index_ < end) {
        const size_t first = ctx.index_,
                     count = size > LARGEST_ON_STACK ? 1 : RTK_MIN(end - first, (size_t)BLOCK);
        char *out = !writes                   ? NULL
                    : size > LARGEST_ON_STACK ? rtk_column_at(&kind->back, order[first])
                                              : block;
        for (size_t i = 0; out == block && i < count; i++)
            rtk_prefetch(kind->back.items + order[first + i] * size);
        run_rules(ctx, kind->grid->rows + first * size, out, count);
        for (size_t i = 0; out == block && i < count; i++)
            rtk_copy_row(kind->back.items + order[first + i] * size, block + i * size, size);
        ctx.index_ += count;
    }
}

void rtk_task_update(rtk_task_ *task, rtk_ctx ctx) {
    const rtk_kind *kind = task->kind;
    ctx.index_ = task->first;
    if (kind->grid)
        run_in_cell_order(ctx, task);
    else
        run_rules(ctx, rtk_column_at(&kind->rows, task->first),
                  task->group->writes ? rtk_column_at(&kind->back, task->first) : NULL, task->count);
}
