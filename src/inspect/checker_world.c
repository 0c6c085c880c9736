/* What the checker does inside a world's tick: another schedule, a comparison after each phase, and
 * a look at the frozen world. */
#include "inspect/checker.h"

#include "base/cpu_quota.h"
#include "state/regions.h"
#include "world/grid.h"
#include "world/messages.h"

#include <stdio.h>

typedef struct {
    rtk_job *job;
    void *data;
    uint32_t count, stride, first;
} shuffled;

static void run_one_shuffled(void *data, uint32_t index) {
    const shuffled *s = data;
    s->job(s->data, (uint32_t)((s->first + (uint64_t)index * s->stride) % s->count));
}

static bool are_coprime(uint32_t a, uint32_t b) { return b ? are_coprime(b, a % b) : a == 1; }

/* The trial never starts with the first job. The real run is in order, or on the world's own threads. */
static void run_jobs(void *user, rtk_job *job, void *data, uint32_t count) {
    rtk_checker *checker = user;
    shuffled s = {job, data, count, 1, 0};
    if (checker->is_trial && count > 1) {
        s.first = (uint32_t)rtk_rng_int(&checker->shuffle, 1, (int32_t)count - 1);
        s.stride = (uint32_t)rtk_rng_int(&checker->shuffle, 1, (int32_t)count - 1);
        while (!are_coprime(s.stride, count)) s.stride++;
    }
    const rtk_jobs jobs = checker->is_trial ? rtk_pool_jobs(checker->pool) : checker->world->desc.jobs;
    jobs.run(jobs.user, run_one_shuffled, &s, count);
}

static uint64_t hash_rows(const rtk_type *type, const void *rows, size_t count) {
    return rtk_region_hash(
        &(rtk_region){.name = "", .data = (void *)rows, .size = count * type->size, .type = type});
}

static void digest_request(void *digest, const rtk_channel *channel, const char *record) {
    const uint64_t hash =
        channel->request == RTK_TOTAL_
            ? ((const rtk_contribution *)(const void *)record)->value.integer
            : rtk_hash_bytes(record, sizeof(uint64_t),
                             channel->type ? hash_rows(channel->type, record + channel->header_size, 1) : 0);
    *(uint64_t *)digest = rtk_rng_split(*(uint64_t *)digest, hash);
}

static _Atomic uint64_t *digests_at(const rtk_checker *checker, size_t index) {
    return checker->digests.items + index * checker->world->callables.count;
}

static void before_call(void *checker, rtk_call *call) {
    (void)call;
    rtk_checker_poison_stack(checker);
}

static void after_call(void *user, rtk_call *call) {
    const rtk_checker *checker = user;
    const rtk_kind *kind = call->task->kind;
    uint64_t digest = call->written ? hash_rows(kind->type, call->written, call->count) : 0;
    const size_t stride =
        call->channel ? checker->world->channels.items[call->channel->message->send_channel].record_size : 0;
    for (size_t i = 0; call->channel && i < call->count; i++) {
        const uint32_t row =
            rtk_kind_row(kind, *(const rtk_entity *)(const void *)(call->record + i * stride));
        if (row < RTK_NO_ROW_) digest += hash_rows(kind->type, rtk_column_at(&kind->rows, row), 1);
    }
    rtk_task_visit_requests(call->task, digest_request, &digest);
    atomic_fetch_add(&digests_at(checker, checker->phases.count)[call->callable], digest);
}

static void note_thaw(rtk_checker *checker, const rtk_phase *phase, uint32_t index, const uint8_t *frozen,
                      const uint8_t *now, size_t row) {
    const rtk_region region = rtk_sim_region(checker->sim, index);
    const size_t at = rtk_first_difference(region.type, 0, frozen, now, region.type->size);
    rtk_leaf leaf = {RTK_U8, at};
    if (at == region.type->size || checker->thawed.column) return;
    if (!rtk_type_is_opaque(region.type)) rtk_type_locate(region.type, at, &leaf, NULL, 0);
    rtk_place place = rtk_place_in(checker->sim, index);
    place.offset = leaf.offset;
    rtk_place_bind(checker->sim, &place, row);
    rtk_place_text(checker->sim, &place, checker->thawed.place);
    rtk_value_text(rtk_value_load(leaf.scalar, frozen + leaf.offset), checker->thawed.values[0]);
    rtk_value_text(rtk_value_load(leaf.scalar, now + leaf.offset), checker->thawed.values[1]);
    checker->thawed.column = checker->world->regions.items[index].column;
    checker->thawed.phase = phase;
    checker->thawed.offset = row * region.type->size + at;
}

/* Queries give pointers into a grid's copy, so that is frozen too. */
static void check_frozen(rtk_checker *checker, const rtk_phase *phase, const rtk_snapshot *frozen,
                         rtk_stage since) {
    if (!checker->thawed.column) checker->thawed.stage = since;
    for (uint32_t i = 1; i < frozen->regions.count; i++) { /* after the header, whose tick has moved on */
        const rtk_region *old = &frozen->regions.items[i];
        const uint8_t *now = rtk_sim_region(checker->sim, i).data, *then = old->data;
        const rtk_kind *kind = rtk_world_find_kind(checker->world, old->type);
        const size_t size = old->type->size, count = old->size / size;
        if (since == RTK_DELIVERING && checker->world->regions.items[i].role != RTK_ROLE_GLOBAL) continue;
        for (size_t row = count && memcmp(then, now, old->size) != 0 ? 0 : count; row < count; row++)
            note_thaw(checker, phase, i, then + row * size, now + row * size, row);
        for (size_t j = 0; since == RTK_INDEXED && kind && kind->grid && kind->type == old->type && j < count;
             j++) {
            const size_t row = kind->grid->order[j];
            const uint8_t *copy = (const uint8_t *)kind->grid->rows + j * size;
            if (memcmp(then + row * size, copy, size) != 0)
                note_thaw(checker, phase, i, then + row * size, copy, row);
        }
    }
}

/* Systems come before handlers, which may only have been misled. */
static void name_culprit(const rtk_checker *checker, const rtk_phase *phase, size_t index,
                         char text[static RTK_PLACE_TEXT]) {
    const rtk_callable *culprit = NULL;
    for (size_t i = 0; i < checker->world->callables.count; i++) {
        const rtk_callable *callable = &checker->world->callables.items[i];
        if (digests_at(checker, index)[i] != digests_at(checker, checker->phases.count)[i] &&
            (!culprit || (culprit->is_handler && !callable->is_handler)))
            culprit = callable;
    }
    snprintf(text, RTK_PLACE_TEXT, ", phase %s%s%s", phase->name,
             !culprit              ? ""
             : culprit->is_handler ? ": the handler "
                                   : ": the system ",
             culprit ? culprit->name : "");
}

static void staged(void *user, const rtk_phase *phase, rtk_stage stage) {
    rtk_checker *checker = user;
    const size_t index = (size_t)(phase - checker->world->phases.items);
    rtk_snapshot *after = &checker->phases.items[index];
    _Atomic uint64_t *running = digests_at(checker, checker->phases.count);
    char who[RTK_PLACE_TEXT];
    if (!rtk_checker_finding(checker)) return;
    for (size_t i = 0; stage == RTK_INDEXED && i < checker->world->callables.count; i++) running[i] = 0;
    if (stage == RTK_UPDATED && checker->is_trial)
        check_frozen(checker, phase, index ? after - 1 : &checker->before, RTK_INDEXED);
    if (stage == RTK_DELIVERING && checker->is_trial)
        rtk_snapshot_capture(after, checker->sim, &checker->finding);
    if (stage == RTK_DELIVERED && checker->is_trial) check_frozen(checker, phase, after, RTK_DELIVERING);
    if (stage != RTK_SPAWNED) return;
    if (checker->is_trial) {
        for (size_t i = 0; i < checker->world->callables.count; i++)
            digests_at(checker, index)[i] = running[i];
        rtk_snapshot_capture(after, checker->sim, &checker->finding);
    } else {
        name_culprit(checker, phase, index, who);
        rtk_checker_compare(checker, after, who);
    }
}

bool rtk_checker_watch_world(rtk_checker *checker, rtk_error *error) {
    const rtk_world *world = checker->world;
    checker->probe = (rtk_probe){.jobs = {run_jobs, checker},
                                 .before = before_call,
                                 .after = after_call,
                                 .staged = staged,
                                 .user = checker};
    while (checker->phases.count < world->phases.count)
        if (!rtk_array_push(&checker->allocator, &checker->phases,
                            ((rtk_snapshot){.allocator = checker->allocator})))
            return rtk_fail_memory(error, "the checker");
    if (!rtk_array_reserve(&checker->allocator, &checker->digests,
                           (world->phases.count + 1) * world->callables.count + 1))
        return rtk_fail_memory(error, "the checker");
    const bool is_serial =
        world->pool && (world->desc.threads ? world->desc.threads : rtk_default_threads()) == 1;
    /* Where there can be no threads, there is still the shuffle. */
    return (is_serial && rtk_pool_create(&(rtk_pool_desc){3, checker->allocator}, &checker->pool, NULL)) ||
           rtk_pool_create(&(rtk_pool_desc){1, checker->allocator}, &checker->pool, error);
}

void rtk_checker_leave_world(rtk_checker *checker) {
    for (size_t i = 0; i < checker->phases.count; i++) rtk_snapshot_free(&checker->phases.items[i]);
    rtk_array_free(&checker->allocator, &checker->phases);
    rtk_array_free(&checker->allocator, &checker->digests);
    rtk_pool_destroy(checker->pool);
}

typedef struct {
    const rtk_checker *checker;
    const uint8_t *bytes[2]; /* in the rows and in the grid's copy, while that phase's updates run */
    uint8_t frozen;
    bool is_found;
    char who[2 * RTK_PLACE_TEXT];
} lookout;

static void aim(void *user, const rtk_phase *phase, rtk_stage stage) {
    lookout *l = user;
    const rtk_column *column = l->checker->thawed.column;
    const rtk_kind *kind = rtk_world_find_kind(l->checker->world, column->type);
    const size_t offset = l->checker->thawed.offset, size = column->type->size;
    l->bytes[0] = NULL;
    if (phase != l->checker->thawed.phase || stage != l->checker->thawed.stage || l->is_found ||
        offset >= column->count * size)
        return;
    l->bytes[0] = l->bytes[1] = (const uint8_t *)column->items + offset;
    l->frozen = *l->bytes[0];
    for (size_t i = 0;
         stage == RTK_INDEXED && kind && kind->grid && column == &kind->rows && i < column->count; i++)
        if (kind->grid->order[i] == offset / size)
            l->bytes[1] = (const uint8_t *)kind->grid->rows + i * size + offset % size;
}

static void look(void *user, rtk_call *call) {
    lookout *l = user;
    char entity[RTK_PLACE_TEXT];
    if (!l->bytes[0] || (*l->bytes[0] == l->frozen && *l->bytes[1] == l->frozen)) return;
    rtk_entity_name(l->checker->sim,
                    call->channel ? *(const rtk_entity *)(const void *)call->record : rtk_self(call->ctx),
                    entity);
    snprintf(l->who, sizeof l->who, "the %s %s, for %s,", call->channel ? "handler" : "system",
             l->checker->world->callables.items[call->callable].name, entity);
    l->bytes[0] = NULL;
    l->is_found = true;
}

void rtk_checker_name_thaw(rtk_checker *checker, const rtk_step *step) {
    lookout l = {.checker = checker, .who = "a system"};
    const rtk_probe probe = {.one_by_one = true, .after = look, .staged = aim, .user = &l},
                    *other = checker->world->probe;
    checker->world->probe = &probe;
    rtk_sim_step(checker->sim, NULL, step);
    checker->world->probe = other;
    rtk_fail(rtk_checker_finding(checker), RTK_ERROR_DIVERGENCE,
             "tick %" PRId64 ", phase %s: %s writes to the frozen world: %s went from %s to %s",
             checker->tick, checker->thawed.phase->name, l.who, checker->thawed.place,
             checker->thawed.values[0], checker->thawed.values[1]);
}
