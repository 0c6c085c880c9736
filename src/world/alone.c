/* Both use the calls of direct.c, which note each change for the next phase to index. A step comes in the
 * middle of a tick, so it also leaves the world as a phase's write step would. */
#include "world/alone.h"

#include "state/local.h"
#include "world/orphans.h"
#include "world/probe_hooks.h"
#include "world/trait.h"

/* A mistake from before must neither fail the function nor change what it does. The heap may cut the function
 * short, so nothing is left for that to undo. */
static bool run_alone(rtk_world *world, rtk_lone_call who, void (*function)(void *argument), void *argument,
                      rtk_error *error) {
    rtk_error earlier;
    const bool had_mistake = !rtk_world_report_mistake(world, &earlier);

    world->alone = who;
    if (world->heap)
        rtk_local_of(world->heap)->call(world->heap, function, argument, &world->mistake);
    else
        function(argument);
    world->alone = (rtk_lone_call){0};
    rtk_traits_end_loans(world);
    const bool succeeded = rtk_world_report_mistake(world, error);

    if (had_mistake) world->mistake = earlier;
    return succeeded;
}

/* Events. */

typedef struct {
    rtk_world *world;
    const rtk_event *event;
} event_call;

static void call_handler(void *argument) {
    const event_call *call = argument;
    call->world->events.items[call->event->type]->apply(call->world, call->event->source, call->event->data);
}

bool rtk_world_run_event(rtk_world *world, const rtk_event *event, rtk_error *error) {
    const rtk_lone_call who = {.name = world->events.items[event->type]->name};
    return run_alone(world, who, call_handler, &(event_call){world, event}, error);
}

/* Steps. */

typedef struct {
    rtk_world *world;
    const rtk_phase *phase;
} step_call;

static void call_step(void *argument) {
    const step_call *call = argument;
    call->phase->step(call->world, call->world->header.tick);
}

bool rtk_world_run_step(rtk_world *world, const rtk_phase *phase, rtk_error *error) {
    const rtk_lone_call who = {.name = phase->name, .is_step = true};
    rtk_probe_stage(world, phase, RTK_STEPPING);
    if (!run_alone(world, who, call_step, &(step_call){world, phase}, error)) return false;
    rtk_probe_stage(world, phase, RTK_STEPPED);

    if (world->kinds_with_parent.used_words && !rtk_orphans_destroy(world, &world->kinds_with_parent, error))
        return false;
    rtk_probe_stage(world, phase, RTK_DESTROYED);
    rtk_probe_stage(world, phase, RTK_SPAWNED);
    return true;
}

bool rtk_world_check_heap(const rtk_world *world, rtk_error *error) {
    rtk_error cause;
    return rtk_local_of(world->heap)->check_untouched(world->heap, &cause) ||
           rtk_fail(error, RTK_ERROR_MISUSE,
                    "a system or a handler used the heap, which only steps and events may change (%s)",
                    cause.message);
}
