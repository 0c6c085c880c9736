/* Watching a tick from the inside, for the checker, the tracer and the profile. */
#ifndef RETICK_SRC_PROBE_H
#define RETICK_SRC_PROBE_H

#include "world/world.h"

/* What a phase has just done. At the first two, the world is still the frozen one. */
typedef enum {
    RTK_INDEXED,
    RTK_UPDATED,
    RTK_DELIVERING, /* a round of messages to entities, which must leave the globals alone */
    RTK_DELIVERED,
    RTK_TOTALLED,
    RTK_DESTROYED,
    RTK_SPAWNED
} rtk_stage;

/* A system over some entities, or a handler over some messages. */
typedef struct {
    rtk_task_ *task;
    uint32_t callable;
    const rtk_ctx *ctx;  /* for a system, at its first entity */
    const char *written; /* the system's `next` for each; NULL if it only reads */
    size_t count;
    const rtk_channel *channel; /* of the handler's messages or claims; NULL for a system */
    const char *record;         /* its first, which begins with the receiver */
    int64_t note;               /* for the probe to keep from `before` to `after` */
} rtk_call;

/* Every function is optional. Calls come from any thread unless `one_by_one`. */
struct rtk_probe {
    bool one_by_one; /* one entity or message to a call, all on the caller's thread and in order */
    rtk_jobs jobs;   /* in place of the world's, even for small work */
    void (*before)(void *user, rtk_call *call);
    void (*after)(void *user, rtk_call *call);
    void (*won)(void *user, const rtk_channel *channel, const rtk_claim_header_ *claim);
    void (*staged)(void *user, const rtk_phase *phase, rtk_stage stage);
    void *user;
};

static inline void rtk_probe_before(const rtk_probe *probe, rtk_call *call) {
    if (probe->before) probe->before(probe->user, call);
}
static inline void rtk_probe_after(const rtk_probe *probe, rtk_call *call) {
    if (probe->after) probe->after(probe->user, call);
}
static inline void rtk_probe_stage(const rtk_world *world, const rtk_phase *phase, rtk_stage stage) {
    if (world->probe && world->probe->staged) world->probe->staged(world->probe->user, phase, stage);
}

/* NULL if the simulation is not a world. */
rtk_world *rtk_world_of(const rtk_sim *sim);

typedef void rtk_request_visitor(void *user, const rtk_channel *channel, const char *record);
/* Visits what the task has requested since the last such call. A destroy's channel has no type. */
void rtk_task_visit_requests(rtk_task_ *task, rtk_request_visitor *visit, void *user);

/* Moves all rows to new addresses. False if memory runs out. */
bool rtk_world_relocate(rtk_world *world);
/* Fills the memory that a tick must not read before writing it. */
void rtk_world_poison(rtk_world *world, uint8_t byte);
void rtk_queues_poison(const rtk_task_ *task, uint8_t byte);

#endif
