/** @file
 * Reading the state, asking a timeline's past questions, and checking that it is deterministic.
 *
 * A *place* names one number of the state, as reports do: `Ball.position.x`, `Sheep#12.energy`,
 * `tiles[40].guns[2].heat`, or `state[17]` for a byte with no field table. Each object here belongs to
 * its timeline's thread, and is destroyed before it. The rules of timeline.h apply.
 */
#ifndef RETICK_INSPECT_H
#define RETICK_INSPECT_H

#include <retick/profile.h>
#include <retick/snapshot.h>
#include <retick/story.h>
#include <retick/timeline.h>
#include <retick/trails.h>

RTK_BEGIN_

/** What sort of thing an item is. */
typedef enum {
    RTK_ITEM_NUMBER, /**< also a bool, an enum or flags */
    RTK_ITEM_TEXT,
    RTK_ITEM_HANDLE,
    RTK_ITEM_STRUCT, /**< also a vector, a row, or the whole state */
    RTK_ITEM_ARRAY   /**< also the rows of a kind or a lattice */
} rtk_item_type;

/** A piece of the state as it is now. Its place may stop short of a number, as `Sheep#12.position`,
 * `Sheep#12` and `Sheep` do. The empty place is the whole state. */
typedef struct {
    rtk_item_type type;
    char place[160];
    /** For people: `1.5`, `WET|COLD`, `"Tom"`, `Wolf#3` or `(1, 2)`, a struct's type, or an array's extents.
     */
    char text[256];
    double number;      /**< of a number */
    char target[160];   /**< of a handle: the place of its entity, or empty unless that is alive */
    size_t child_count; /**< an array's children are its elements, in all dimensions together */
    size_t columns;     /**< of a lattice, or an array of several dimensions; otherwise 0 */
    bool has_position;
    rtk_vec3 position; /**< of its row; in a row that is no entity, of the innermost struct that has one */
} rtk_item;

/** Reads a place. Fails if the text names nothing, or an entity that is not alive. */
RTK_API bool rtk_sim_read(const rtk_sim *sim, const char *place, rtk_item *item, rtk_error *error);
/** Reads one of a place's children. `place` may lie within `item`. */
RTK_API bool rtk_sim_read_child(const rtk_sim *sim, const char *place, size_t index, rtk_item *item,
                                rtk_error *error);

/** Which rows to list. In `condition` and `order`, a field of the kind needs no `Wolf.` before it. */
typedef struct {
    const char *kind;      /**< or a part, a lattice, or any other region */
    const char *condition; /**< as for a search; default: every row */
    const char *order;     /**< a number, handle or text of each row; default: the order of the rows */
    bool descending;       /**< either way, ties keep the order of their rows, and NaN comes last */
    rtk_allocator allocator;
} rtk_list_desc;

/** Gets each row in turn, and returns false to stop. It must not change the state. */
typedef bool rtk_item_visitor(void *user, const rtk_item *item);

/** Visits the rows that meet a condition, in the order of a field. Its time is linear in the rows. */
RTK_API bool rtk_sim_list(const rtk_sim *sim, const rtk_list_desc *desc, rtk_item_visitor *visit, void *user,
                          rtk_error *error);

/** A tick of a branch. */
typedef struct {
    uint32_t branch;
    int64_t tick;
} rtk_time;

/** As rtk_snapshot_diff(), for any two ticks of any branches. The timeline ends up where it was. */
RTK_API bool rtk_timeline_diff(rtk_timeline *timeline, rtk_time first, rtk_time second,
                               rtk_difference_visitor *visit, void *user, rtk_error *error);

/** Changes a number or a text by recording an event, so that replays stay true. `value` is a number, `true`,
 * `false`, a name such as `WET|COLD`, or text. */
RTK_API bool rtk_timeline_set(rtk_timeline *timeline, const char *place, const char *value, rtk_error *error);
/** As rtk_timeline_set(), but in the past the events that follow are kept: a new branch with the same end has
 * the change and then those events. The old future stays in the old branch, so the tick may be final. */
RTK_API bool rtk_timeline_tune(rtk_timeline *timeline, const char *place, const char *value,
                               rtk_error *error);

/** Set one question: `condition`, `holds`, `why`, `birth_of`, `death_of` or `cause_of`. It is read at once.
 */
typedef struct {
    /** Comparisons of places, numbers and `count(Kind)`, joined by `&&` and `||`, such as
     * `Wolf.energy < 0 && Wolf.position.x > 9`. A kind with no `#` means any one entity of it. */
    const char *condition;
    /** Reads the state. It may be asked about any tick, more than once. */
    bool (*holds)(void *user, int64_t tick);
    void *user;
    /** A place: finds its last change at or before the current tick, and the cause. */
    const char *why;
    bool last; /**< the last tick at which it holds, not the first */
    /** For `why`: also finds a write that a later one of its tick undoes. That takes longer. */
    bool sees_every_write;
    /** An entity, such as `Wolf#57`, living or not: finds what made it, or what killed it. */
    const char *birth_of, *death_of;
    /** An entry of a story or of a result: goes one step back. That leads to the message, claim or event that
     * its rule was handling; from an orphan's death to its parent's; and from what a system did to the last
     * message, claim, total, step or event that had reached the system's entity, or else to that entity's
     * birth. */
    const rtk_story_entry *cause_of;
} rtk_search_desc;

/** What sort of thing changed a number. */
typedef enum {
    RTK_CAUSE_NONE,
    RTK_CAUSE_TICK, /**< of a simulation that is not a world */
    RTK_CAUSE_EVENT,
    RTK_CAUSE_SYSTEM,
    RTK_CAUSE_MESSAGE,
    RTK_CAUSE_TOTAL,
    RTK_CAUSE_SPAWN, /**< of the entity, or of a child that it links to */
    RTK_CAUSE_DESTROY,
    RTK_CAUSE_STEP /**< of rtk_world_add_step() */
} rtk_cause_type;

/** The last thing to change a number in a tick. Names are NULL where they do not apply. */
typedef struct {
    rtk_cause_type type;
    const char *phase;
    const char *writer;         /**< the system, handler or step that wrote it, or the event's type */
    const char *message;        /**< the type that the handler got */
    const char *requester;      /**< the system or handler that sent, spawned, destroyed or first added up */
    rtk_entity sender;          /**< the entity that it ran for */
    uint32_t source;            /**< of the event */
    char before[64], after[64]; /**< "absent" if the entity was */
    char text[256];             /**< all this, for people */
} rtk_cause;

/** How far a search has got, and once it is done, its answer. */
typedef struct {
    bool done, found;
    float progress;  /**< from 0 to 1 */
    int64_t tick;    /**< where the search has left the timeline, once it is done */
    char place[160]; /**< the condition's first place, with the entity that met it */
    rtk_cause cause; /**< for `why` */
    /** How many of the branch's last ticks the search does not look at, since they may crash again. The
     * condition may hold in them. It is 0 except in the replay of a crash, and always 0 for `why`, which
     * only looks back. */
    int64_t ticks_left_out;
    rtk_story_entry entry; /**< what `why`, `birth_of`, `death_of` or `cause_of` has found */
} rtk_search_result;

typedef struct rtk_search rtk_search;

/** A search of the active branch, which must not change until it is done. In the replay of a crash, it leaves
 * out the last ticks, which may crash again, until the user has played or sought through them. The
 * result counts them in `ticks_left_out`. */
RTK_API bool rtk_search_create(rtk_timeline *timeline, const rtk_search_desc *desc, rtk_search **search,
                               rtk_error *error);
/** NULL is fine. */
RTK_API void rtk_search_destroy(rtk_search *search);

/** Searches for about `ns` nanoseconds, moving the timeline as a seek does. Call it until the result is
 * done: the timeline is then at the tick that was found, or else back where it was. */
RTK_API bool rtk_search_run(rtk_search *search, int64_t ns, rtk_search_result *result, rtk_error *error);

typedef struct {
    bool allow_nan; /**< for a game that means to have them */
} rtk_checker_desc;

typedef struct rtk_checker rtk_checker;

/** From now on, each new tick and event runs twice, under different conditions, and the results are
 * compared. A timeline can have one checker. */
RTK_API bool rtk_checker_create(rtk_timeline *timeline, const rtk_checker_desc *desc, rtk_checker **checker,
                                rtk_error *error);
/** NULL is fine. */
RTK_API void rtk_checker_destroy(rtk_checker *checker);

/** Fails with the first finding so far, as RTK_ERROR_DIVERGENCE, or if checking itself has failed.
 * Call it before and after drawing, to catch a change made there at once. */
RTK_API bool rtk_checker_passed(rtk_checker *checker, rtk_error *error);

/** The same, after running the active branch up to the current tick once more, in another second of
 * the wall clock. That finds rules that read a coarse clock, or a static that an event sets. It may wait for
 * up to a second. */
RTK_API bool rtk_checker_finish(rtk_checker *checker, rtk_error *error);

RTK_END_
#endif
