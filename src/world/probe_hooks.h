/* The points at which a tick tells a probe what it is doing. Tools include world/probe.h. */
#ifndef RETICK_SRC_WORLD_PROBE_HOOKS_H
#define RETICK_SRC_WORLD_PROBE_HOOKS_H

#include "world/world.h"

/* What a phase has just done. At the first two, the world is still the frozen one. */
typedef enum {
    RTK_INDEXED,
    RTK_UPDATED,
    RTK_DELIVERING, /* a round of messages to entities, which must leave the globals alone */
    RTK_DELIVERED,
    RTK_TOTALLED,
    RTK_DESTROYED,
    RTK_BORN, /* the spawns are in their rows, and some are about to die with their parents; seldom reached */
    RTK_SPAWNED, /* the phase is over */

    /* A step's phase has these two, and then RTK_DESTROYED for the orphans, and RTK_SPAWNED. */
    RTK_STEPPING,
    RTK_STEPPED
} rtk_stage;

/* A system over some entities, or a handler over some messages. */
typedef struct {
    rtk_task_ *task;
    uint32_t callable;
    const rtk_ctx *ctx;         /* for a system, at its first entity */
    const char *written;        /* the system's `next` for each; NULL if it only reads */
    size_t count;               /* of the entities or messages */
    const rtk_channel *channel; /* of the handler's messages or claims; NULL for a system */
    const char *record;         /* the first of those, which begins with the receiver */
    int64_t probe_value;        /* for the probe to keep from `before` to `after` */
} rtk_call;

/* Every function is optional. Calls come from any thread unless `one_by_one`. */
struct rtk_probe {
    bool one_by_one;        /* one entity or message to a call, all on the caller's thread and in order */
    bool needs_frozen_rows; /* so no kind is written in place */
    bool only_times;        /* the world takes every shortcut, so it may leave stages out or repeat them */
    rtk_jobs jobs;          /* in place of the world's, even for small work */
    void (*before)(void *user, rtk_call *call);
    void (*after)(void *user, rtk_call *call);
    void (*claim_won)(void *user, const rtk_channel *channel, const rtk_claim_header_ *claim);
    void (*stage_reached)(void *user, const rtk_phase *phase, rtk_stage stage);
    void *user;
};

/* Whether a probe must see each task, round and stage. */
static inline bool rtk_is_watched(const rtk_world *world) {
    return world->probe && !world->probe->only_times;
}

static inline void rtk_probe_before(const rtk_probe *probe, rtk_call *call) {
    if (probe->before) probe->before(probe->user, call);
}

static inline void rtk_probe_after(const rtk_probe *probe, rtk_call *call) {
    if (probe->after) probe->after(probe->user, call);
}

static inline void rtk_probe_won(const rtk_world *world, const rtk_channel *channel,
                                 const rtk_claim_header_ *claim) {
    if (world->probe && world->probe->claim_won) world->probe->claim_won(world->probe->user, channel, claim);
}

static inline void rtk_probe_stage(const rtk_world *world, const rtk_phase *phase, rtk_stage stage) {
    if (world->probe && world->probe->stage_reached)
        world->probe->stage_reached(world->probe->user, phase, stage);
}

#endif
