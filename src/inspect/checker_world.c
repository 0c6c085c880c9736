/* The trial runs a world's jobs in another order and on another number of threads, and keeps the state after
 * each phase. The real run is compared with those, so a finding names its phase.
 *
 * To name the system or handler too, each has a digest: the sum of the hashes of what its calls wrote and
 * requested. A sum does not depend on the order of the calls. */
#include "inspect/checker_world.h"

#include "base/cpu_quota.h"
#include "inspect/checker_frozen.h"
#include "state/hash.h"
#include "state/regions.h"
#include "world/messages.h"

#include <stdio.h>

enum { PARALLEL_TRIAL_THREADS = 3 };

/* The schedule. */

/* Visits each of `count` jobs once, since `stride` has no factor in common with `count`. */
typedef struct {
    rtk_job *job;
    void *data;
    uint32_t count, stride, first;
} job_order;

static void run_job_in_order(void *data, uint32_t index) {
    const job_order *order = data;
    order->job(order->data, (uint32_t)((order->first + (uint64_t)index * order->stride) % order->count));
}

static bool are_coprime(uint32_t a, uint32_t b) { return b ? are_coprime(b, a % b) : a == 1; }

/* The trial never starts with the first job. The real run is in order, or on the world's own threads. */
static void run_jobs(void *user, rtk_job *job, void *data, uint32_t count) {
    rtk_checker *checker = user;
    job_order order = {.job = job, .data = data, .count = count, .stride = 1};
    if (checker->is_trial && count > 1) {
        order.first = (uint32_t)rtk_rng_int(&checker->shuffle_rng, 1, (int32_t)count - 1);
        order.stride = (uint32_t)rtk_rng_int(&checker->shuffle_rng, 1, (int32_t)count - 1);
        while (!are_coprime(order.stride, count)) order.stride++;
    }

    const rtk_jobs jobs = checker->is_trial ? rtk_pool_jobs(checker->trial_pool) : checker->world->desc.jobs;
    jobs.run(jobs.user, run_job_in_order, &order, count);
}

/* Digests. */

/* Indexed by callable. */
static _Atomic uint64_t *trial_digests(const rtk_checker *checker, size_t phase_index) {
    return checker->digests.items + phase_index * checker->world->callables.count;
}

static _Atomic uint64_t *running_digests(const rtk_checker *checker) {
    return trial_digests(checker, checker->after_phases.count);
}

static uint64_t hash_rows(const rtk_type *type, const void *rows, size_t count) {
    const rtk_region region = {.name = "", .data = (void *)rows, .size = count * type->size, .type = type};
    return rtk_region_hash(&region);
}

static uint64_t hash_request(const rtk_channel *channel, const char *record) {
    if (channel->request == RTK_TOTAL_)
        return ((const rtk_contribution *)(const void *)record)->value.integer;

    const uint64_t body_hash = channel->type ? hash_rows(channel->type, record + channel->header_size, 1) : 0;
    return rtk_hash_bytes(record, sizeof(uint64_t), body_hash);
}

static void digest_request(void *user, const rtk_channel *channel, const char *record) {
    uint64_t *digest = user;
    if (channel->changes_cosmetic && !channel->changes_ordinary) return;
    *digest = rtk_rng_split(*digest, hash_request(channel, record));
}

/* The rows of the entities that a handler has just had messages for. */
static uint64_t hash_receivers(const rtk_world *world, const rtk_call *call) {
    const rtk_kind *kind = call->task->kind;
    const size_t record_size = rtk_world_channel(world, call->channel->message->send_channel)->record_size;
    uint64_t sum = 0;
    for (size_t i = 0; i < call->count; i++) {
        const uint32_t row = rtk_kind_row(kind, rtk_record_target(call->record + i * record_size));
        if (row < RTK_NO_ROW_) sum += hash_rows(kind->type, rtk_column_at(&kind->rows, row), 1);
    }
    return sum;
}

static void before_call(void *checker, rtk_call *call) {
    (void)call;
    rtk_checker_poison_stack(checker);
}

static void after_call(void *user, rtk_call *call) {
    const rtk_checker *checker = user;
    if (call->task->kind->is_cosmetic) return;

    uint64_t digest = call->written ? hash_rows(call->task->kind->type, call->written, call->count) : 0;
    if (call->channel) digest += hash_receivers(checker->world, call);
    rtk_task_visit_requests(call->task, digest_request, &digest);
    atomic_fetch_add(&running_digests(checker)[call->callable], digest);
}

/* The first callable whose digest is not the trial's, or NULL. A system comes before a handler, which may
 * only have been misled. */
static const rtk_callable *find_culprit(const rtk_checker *checker, size_t phase_index) {
    const rtk_callable *first_handler = NULL;
    for (size_t i = 0; i < checker->world->callables.count; i++) {
        if (trial_digests(checker, phase_index)[i] == running_digests(checker)[i]) continue;
        const rtk_callable *callable = &checker->world->callables.items[i];
        if (!callable->is_handler) return callable;
        if (!first_handler) first_handler = callable;
    }
    return first_handler;
}

/* The stages of a phase. */

/* A tick may have thousands of rounds, so the regions that a round may change are left empty. */
static bool capture_globals(rtk_checker *checker) {
    rtk_snapshot *snapshot = &checker->globals;
    snapshot->allocator = checker->allocator;
    const uint32_t count = rtk_sim_own_region_count(checker->sim);
    if (!rtk_array_reserve(&snapshot->allocator, &snapshot->regions, count))
        return rtk_fail_memory(&checker->finding, "the checker");

    rtk_region *regions = snapshot->regions.items;
    snapshot->regions.count = count;
    for (uint32_t i = 0; i < count; i++) {
        const bool is_global = checker->world->regions.items[i].role == RTK_ROLE_GLOBAL;
        regions[i] = is_global ? rtk_sim_region(checker->sim, i) : (rtk_region){0};
    }
    if (!rtk_snapshot_allot(snapshot, SIZE_MAX, &checker->finding)) return false;

    for (uint32_t i = 0; i < count; i++)
        if (regions[i].size) memcpy(regions[i].data, rtk_sim_region(checker->sim, i).data, regions[i].size);
    return true;
}

static void check_heap_is_frozen(rtk_checker *checker, const rtk_phase *phase,
                                 const rtk_snapshot *phase_start) {
    char place[RTK_PLACE_TEXT];
    if (rtk_checker_find_heap_write(checker, phase_start, place))
        rtk_fail(rtk_checker_finding(checker), RTK_ERROR_DIVERGENCE,
                 "tick %" PRId64
                 ", phase %s: a system or a handler writes to %s, as only steps and events may",
                 checker->tick, phase->name, place);
}

static void observe_trial(rtk_checker *checker, size_t phase_index, rtk_stage stage) {
    const rtk_phase *phase = &checker->world->phases.items[phase_index];
    rtk_snapshot *snapshot = &checker->after_phases.items[phase_index];
    const rtk_snapshot *phase_start = phase_index ? snapshot - 1 : &checker->before;

    switch (stage) {
    case RTK_UPDATED: rtk_checker_check_frozen(checker, phase, phase_start, RTK_INDEXED); break;
    case RTK_DELIVERING: capture_globals(checker); break;
    case RTK_DELIVERED: rtk_checker_check_frozen(checker, phase, &checker->globals, RTK_DELIVERING); break;
    case RTK_SPAWNED:
        if (!phase->step) check_heap_is_frozen(checker, phase, phase_start);
        for (size_t i = 0; i < checker->world->callables.count; i++)
            trial_digests(checker, phase_index)[i] = running_digests(checker)[i];
        rtk_snapshot_capture(snapshot, checker->sim, &checker->finding);
        break;
    default: break;
    }
}

static void compare_phase(rtk_checker *checker, size_t phase_index) {
    const rtk_phase *phase = &checker->world->phases.items[phase_index];
    const rtk_callable *culprit = find_culprit(checker, phase_index);
    char text[RTK_PLACE_TEXT];
    if (phase->step)
        snprintf(text, sizeof text, ": the step %s", phase->name);
    else if (culprit)
        snprintf(text, sizeof text, ", phase %s: the %s %s", phase->name,
                 culprit->is_handler ? "handler" : "system", culprit->name);
    else
        snprintf(text, sizeof text, ", phase %s", phase->name);
    rtk_checker_compare(checker, &checker->after_phases.items[phase_index], text);
}

static void stage_reached(void *user, const rtk_phase *phase, rtk_stage stage) {
    rtk_checker *checker = user;
    if (rtk_checker_has_finding(checker)) return;

    const size_t phase_index = (size_t)(phase - checker->world->phases.items);
    if (stage == RTK_STEPPING)
        rtk_checker_poison_stack(checker);
    else if (stage == RTK_INDEXED)
        for (size_t i = 0; i < checker->world->callables.count; i++) running_digests(checker)[i] = 0;
    else if (checker->is_trial)
        observe_trial(checker, phase_index, stage);
    else if (stage == RTK_SPAWNED)
        compare_phase(checker, phase_index);
}

/* Setting up. */

/* The trial has several threads if the world has one, and otherwise one. */
static bool create_trial_pool(rtk_checker *checker, rtk_error *error) {
    const rtk_world *world = checker->world;
    const bool is_serial =
        world->pool && (world->desc.threads ? world->desc.threads : rtk_default_threads()) == 1;
    const rtk_pool_desc parallel = {PARALLEL_TRIAL_THREADS, checker->allocator};
    if (is_serial && rtk_pool_create(&parallel, &checker->trial_pool, NULL)) return true;

    /* Where there can be no threads, there is still the shuffle. */
    return rtk_pool_create(&(rtk_pool_desc){1, checker->allocator}, &checker->trial_pool, error);
}

bool rtk_checker_init_probe(rtk_checker *checker, rtk_error *error) {
    const rtk_world *world = checker->world;
    checker->probe = (rtk_probe){.needs_frozen_rows = true,
                                 .jobs = {run_jobs, checker},
                                 .before = before_call,
                                 .after = after_call,
                                 .stage_reached = stage_reached,
                                 .user = checker};

    const rtk_snapshot empty = {.allocator = checker->allocator};
    while (checker->after_phases.count < world->phases.count)
        if (!rtk_array_push(&checker->allocator, &checker->after_phases, empty))
            return rtk_fail_memory(error, "the checker");

    /* One more, so that the array is never NULL. */
    const size_t digest_count = (world->phases.count + 1) * world->callables.count + 1;
    if (!rtk_array_reserve(&checker->allocator, &checker->digests, digest_count))
        return rtk_fail_memory(error, "the checker");
    return create_trial_pool(checker, error);
}

void rtk_checker_free_probe(rtk_checker *checker) {
    for (size_t i = 0; i < checker->after_phases.count; i++)
        rtk_snapshot_free(&checker->after_phases.items[i]);
    rtk_array_free(&checker->allocator, &checker->after_phases);
    rtk_snapshot_free(&checker->globals);
    rtk_array_free(&checker->allocator, &checker->digests);
    rtk_pool_destroy(checker->trial_pool);
}
