#include "world/alone.h"

#include "state/local.h"
#include "world/trait.h"

/* A mistake from before must neither fail the function nor change what it does. */
bool rtk_world_run_alone(rtk_world *world, const char *name, void (*function)(void *argument), void *argument,
                         rtk_error *error) {
    rtk_error earlier;
    const bool had_mistake = !rtk_world_report_mistake(world, &earlier);

    world->in_event = true;
    world->running_event = name;
    if (world->heap)
        rtk_local_of(world->heap)->call(world->heap, function, argument, &world->mistake);
    else
        function(argument);
    world->in_event = false;
    rtk_traits_end_loans(world);
    const bool succeeded = rtk_world_report_mistake(world, error);

    if (had_mistake) world->mistake = earlier;
    return succeeded;
}
