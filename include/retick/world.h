/** @file
 * The world: entities of named kinds, updated in parallel phases with the same result on any
 * number of threads.
 *
 * Create it, add its rules, start it, and then tick it yourself or hand it to a timeline:
 *
 *     rtk_world *world;
 *     if (!rtk_world_create(&(rtk_world_desc){.seed = 1}, &world, &error)) return false;
 *     rtk_world_add_kind(world, Stone);
 *     rtk_world_add_system(world, "move", fall);
 *     rtk_world_spawn(world, Stone, NULL)->speed = 2;
 *     const bool ran = rtk_world_start(world, &error) && rtk_world_tick(world, &error);
 *     rtk_world_destroy(world);
 *
 * One thread at a time may use a world. The world owns its entities, and whatever a pointer from it leads to.
 *
 * The `add` macros and the direct changes return no status. The first mistake sticks, and is
 * reported by rtk_world_start(), or by the tick or event that the game runs next. Seeks, hashes, saves and
 * recorders leave it waiting. None of this may be called from an update; doing so fails the tick.
 */
#ifndef RETICK_WORLD_H
#define RETICK_WORLD_H

#include <retick/detail/world.h>
#include <retick/jobs.h>
#include <retick/lattice.h>
#include <retick/query.h>
#include <retick/request.h>

RTK_BEGIN_

enum {
    RTK_MAX_TYPES = 256, /**< kinds, globals, constants, traits, parts, messages and effects in one world */
    RTK_MAX_ENTITIES = 1 << 24, /**< of one kind */
    RTK_MAX_CELLS = 1 << 24     /**< in one grid or lattice */
};

/** How to make a world. Zero is a good default for each field. */
typedef struct {
    uint64_t seed;      /**< part of the state */
    uint32_t tick_rate; /**< ticks per second, for rtk_dt(); default 60 */
    rtk_box bounds;     /**< what 2D grids cover, or zero for no bounds. Entities outside are found too, more
                           slowly */
    uint32_t threads;   /**< with the caller's; default: all usable cores, within a container's CPU quota */
    rtk_jobs jobs;      /**< a job system to use instead of threads of the world's own */
    rtk_allocator allocator;
    rtk_listener effects;  /**< for rtk_world_tick(). With a timeline, the timeline's is used */
    rtk_reporter reporter; /**< hears when a kind first overflows its maximum */
} rtk_world_desc;

/** Makes an empty world, and starts its threads. The descriptor is copied, and the caller destroys the world.
 * Fails on a bad descriptor, or if the system refuses; `*world` is then NULL. */
RTK_API bool rtk_world_create(const rtk_world_desc *desc, rtk_world **world, rtk_error *error);

/** Frees the world. NULL is fine. Destroy its timeline first. */
RTK_API void rtk_world_destroy(rtk_world *world);

/** Ends the adding of rules, and reports the first mistake so far. A world that fails to start never runs,
 * and is only fit to be destroyed. */
RTK_API bool rtk_world_start(rtk_world *world, rtk_error *error);

/** Notes a mistake of the game's own, such as a level that set-up cannot read. It is reported as any other
 * is, with RTK_ERROR_DATA and this printf-style message. From an event or a step, it fails that. */
RTK_API void rtk_world_fail(rtk_world *world, const char *format, ...) RTK_PRINTF_(2, 3);

/** Runs one tick of a world that has no timeline, and is refused if it has one. If the tick itself fails, it
 * may be partly applied; the world can still be read, changed and ticked. */
RTK_API bool rtk_world_tick(rtk_world *world, rtk_error *error);

/** The started world as a simulation, for a timeline or a hash. Valid while the world lives. */
RTK_API rtk_sim rtk_world_sim(rtk_world *world);

/** Random numbers for set-up code, events and steps: a stream that depends on the seed, the tick and `key`.
 */
RTK_API rtk_rng rtk_world_rng(const rtk_world *world, uint64_t key);

/** The length of a tick in seconds, as rtk_dt() gives it to a system. */
RTK_API float rtk_world_dt(const rtk_world *world);

/** How a system runs for one kind in one phase. This affects its speed, and never its results. */
typedef struct {
    const char *phase, *system, *kind;
    const char *lanes; /**< "AVX-512", "AVX2" or "baseline" if it runs several entities at once; or NULL */
    const char *why_plain; /**< if it does not, the reason, such as "it reads entities" */
    bool in_place;         /**< it writes with no second copy of its kind */
} rtk_system_path;

/** Describes one of a started world's systems, counting from 0. False if there are no more. A world chooses
 * lanes by timing them, so ask after some ticks. */
RTK_API bool rtk_world_system_path(const rtk_world *world, uint32_t index, rtk_system_path *path);

/* NOLINTBEGIN(bugprone-macro-parentheses) */

/** @name Rules, before rtk_world_start()
 * T has an RTK_TYPE, whose name identifies it in handles, hashes and files.
 * @{ */

/** Adds a kind of entity. */
#define rtk_world_add_kind(world, T) rtk_world_add_kind_(world, &T##_type)
/** Adds a kind with exactly one entity, zeroed at first. */
#define rtk_world_add_global(world, T) rtk_world_add_global_(world, &T##_type)
/** Adds a global that is counted afresh in the phase named by the string `phase`: there its totals
 * start from zero, or for a minimum or maximum from the first value. In any other global they add up. */
#define rtk_world_add_total(world, phase, T) rtk_world_add_total_(world, phase, &T##_type)
/** Adds `count` T that never change, such as level data. They are not copied, and must outlive the
 * world. Updates read them with rtk_global() or rtk_rows(). */
#define rtk_world_add_constant(world, T, rows, count) \
    rtk_world_add_constant_(world, &T##_type, RTK_CONST_(T, rows), count)
/** Lets the kind, global, constant or lattice T differ between machines and settings, with its parts. It is
 * rewound, but never hashed, saved or sent; a load leaves it as it was before the world's first step. Call
 * this before adding any rule for T.
 *
 * Its rules may read everything, and change only what is cosmetic. Other rules may spawn it, send to it and
 * add up in it, and events and steps may spawn it, but neither may read it. Anything else fails the tick. */
#define rtk_world_set_cosmetic(world, T) rtk_world_set_cosmetic_(world, &T##_type)
/** Gives each T a cold part P, zeroed at first, which costs time only when it is written. Several kinds
 * may have the same P. */
#define rtk_world_add_part(world, T, P) rtk_world_add_part_(world, &T##_type, &P##_type)
/** Makes the struct T a trait of every kind and global that has it as an RTK_NESTED field, at any depth. Add
 * those first. A system, handler, grid, part or rtk_world_keep_previous() for T then serves them all.
 * rtk_get(), rtk_world_get() and rtk_world_edit() find the T of any of them, and rtk_world_rows() and its
 * relatives give a copy of them all, kind after kind in the order of their first names, with cosmetic kinds
 * last. */
#define rtk_world_add_trait(world, T) rtk_world_add_trait_(world, &T##_type)
/** Lets updates and handlers emit E. */
#define rtk_world_add_effect(world, E) rtk_world_add_effect_(world, &E##_type)
/** Limits a kind. Spawns past the maximum are dropped, the last first, and counted. */
#define rtk_world_set_maximum(world, T, maximum) rtk_world_set_maximum_(world, &T##_type, maximum)
/** Makes the rtk_entity `field` of a kind or trait name each entity's parent, which may be of any kind, or
 * nobody. An entity whose parent is dead is destroyed, and so are its own descendants. */
#define rtk_world_add_parent(world, T, field) \
    rtk_world_add_parent_(world, &T##_type, RTK_HANDLE_OFFSET_(T, field))
/** Keeps each T as it was one tick ago, for rtk_world_previous(). */
#define rtk_world_keep_previous(world, T) rtk_world_keep_previous_(world, &T##_type)
/** Adds a system to the phase named by the string `phase`. Phases run in order of first mention. */
#define rtk_world_add_system(world, phase, fn) rtk_world_add_system_(world, phase, &fn##_system_)
/** Adds a step, `void fn(rtk_world *world, int64_t tick)`: a phase of its own, named after the function, that
 * follows those mentioned so far. It runs alone, and may do all that an event may. It is the place for code
 * that knows nothing of worlds, such as a physics engine on a heap. */
#define rtk_world_add_step(world, fn) rtk_world_add_step_(world, #fn, fn)
/** Adds an RTK_HANDLER. It serves in every phase. */
#define rtk_world_add_handler(world, fn) rtk_world_add_handler_(world, &fn##_handler_)
/** Adds an event type with its RTK_EVENT handler. */
#define rtk_world_add_event(world, fn) rtk_world_add_event_(world, &fn##_event_)
/** @} */

/** @name Direct changes, from set-up code, events and steps only
 * Once the world has a timeline, a change outside those is a mistake: the world stays as it is, and the
 * caller gets scrap to write on. A world with no timeline may also be changed between ticks. A pointer lasts
 * until the next spawn, removal, tick or seek.
 * @{ */

/** Makes a zeroed T and returns it; never NULL. `entity` gets its handle, and may be NULL. */
#define rtk_world_spawn(world, T, entity) ((T *)rtk_world_spawn_(world, &T##_type, entity))
/** Destroys an entity. One that is already dead is ignored. */
RTK_API void rtk_world_remove(rtk_world *world, rtk_entity entity);
/** An entity's T, a kind, a trait or a part, to change; NULL if it is dead or of another kind. */
#define rtk_world_edit(world, T, entity) ((T *)rtk_world_edit_(world, &T##_type, entity))
/** All of a kind, part or lattice T as an array to change, row for row with rtk_world_entities(). The
 * uint32_t `*count` gets its length, which is 0 after a mistake. A trait, or a part of several kinds, has no
 * such array. */
#define rtk_world_edit_rows(world, T, count) ((T *)rtk_world_edit_rows_(world, &T##_type, count))
/** The global T, to change; never NULL. */
#define rtk_world_edit_global(world, T) ((T *)rtk_world_edit_global_(world, &T##_type))
/** As rtk_teleport(), for an event or a step that makes an entity jump. One that is dead is ignored. */
RTK_API void rtk_world_teleport(rtk_world *world, rtk_entity entity);
/** From an event or a step: as rtk_step_emit(). */
#define rtk_world_emit(world, E, key, ...) \
    rtk_world_emit_(world, &E##_type, key, RTK_CONST_(E, (__VA_ARGS__)))
/** @} */

/** @name Reading between ticks, as drawing does, or from an event or a step
 * @{ */

/** An entity's T, a kind, a trait or a part; NULL if it is dead or of another kind. */
#define rtk_world_get(world, T, entity) ((const T *)rtk_world_get_(world, &T##_type, entity))
/** The global, or constant, T; never NULL. */
#define rtk_world_global(world, T) ((const T *)rtk_world_global_(world, &T##_type))
/** How many entities the kind T has. */
#define rtk_world_count(world, T) rtk_world_census_(world, &T##_type).count
/** How many spawns the maximum of kind T has dropped. Part of the state. */
#define rtk_world_overflow(world, T) rtk_world_census_(world, &T##_type).overflow
/** All of a kind, trait or part T, as an array. */
#define rtk_world_rows(world, T) ((const T *)rtk_world_rows_(world, &T##_type))
/** Loops over them with `const T *name`. */
#define RTK_WORLD_EACH(world, T, name) \
    for (const T *name = rtk_world_rows(world, T), \
                 *name##_end_ = name ? name + rtk_world_count(world, T) : name; \
         name != name##_end_; name++)
/** The row to draw in place `index`, from 0 to before rtk_world_count(). Two entities keep their order for as
 * long as both live, which their rows do not. It follows from the state, so a seek gives the same. */
#define rtk_world_stable_row(world, T, index) rtk_world_stable_row_(world, &T##_type, index)
/** Their handles, row for row. */
#define rtk_world_entities(world, T) rtk_world_entities_(world, &T##_type)
/** The same entities one tick ago, row for row, for drawing between ticks. It equals the present
 * for a new entity, after rtk_teleport() or a seek, and without rtk_world_keep_previous(). An edit or a
 * rollback corrects it. A step that asks for it fails. */
#define rtk_world_previous(world, T) ((const T *)rtk_world_previous_(world, &T##_type))
/** @} */

/* NOLINTEND(bugprone-macro-parentheses) */

RTK_END_
#endif
