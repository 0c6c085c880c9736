/** @file
 * The story of one tick: its events, messages, claims, spawns and deaths, and the writes to one entity.
 *
 * The tick runs once more to tell it, so ordinary ticks pay nothing. To follow an entry back to its cause, or
 * to find an entity's birth or death, use rtk_search_create(). Entities and places are named as in inspect.h.
 */
#ifndef RETICK_STORY_H
#define RETICK_STORY_H

#include <retick/timeline.h>

RTK_BEGIN_

/** How many entries a story keeps by default. */
enum { RTK_STORY_LIMIT = 1 << 16 };

/** What sort of thing has happened. */
typedef enum {
    RTK_ENTRY_NONE,
    RTK_ENTRY_EVENT,
    RTK_ENTRY_MESSAGE,
    RTK_ENTRY_CLAIM,
    RTK_ENTRY_SPAWN,
    RTK_ENTRY_DEATH,
    RTK_ENTRY_WRITE /**< that changed a number or a text */
} rtk_entry_type;

/** What came of a request. */
typedef enum {
    RTK_OUTCOME_DONE,   /**< a message was handled, a claim won, or a spawn born */
    RTK_OUTCOME_LOST,   /**< another claim won */
    RTK_OUTCOME_DROPPED /**< the receiver was dead or nobody, or the kind at its maximum */
} rtk_outcome;

/** One thing that has happened. Names are NULL, and texts empty, where they do not apply. */
typedef struct {
    rtk_entry_type type;
    rtk_outcome outcome;
    int64_t tick;
    const char *phase;    /**< NULL in an event, and in a simulation that is not a world */
    uint32_t phase_index; /**< from 0; events come after the last */
    const char *rule;     /**< the system, handler or step that did it, or the event's type */
    rtk_entity maker;     /**< the entity that the rule ran for, or the parent that an orphan died with */
    rtk_entity entity;    /**< that it happened to */
    uint32_t source;      /**< of the event, if it is one or one did it */
    uint32_t number;      /**< of an event, message or claim. They count from 1 in each tick */
    uint32_t cause;       /**< the number of the one that the rule was handling, or 0 */
    char place[160];      /**< the name of `entity`, of the field that was written, or of the event */
    char payload[160];    /**< such as "Meal {energy 20}". What does not fit becomes "..." */
    char before[64], after[64]; /**< of a write; "absent" if the entity was */
    char text[512];             /**< all this, for people */
} rtk_story_entry;

/** Zero is a good default for each field but `tick`. */
typedef struct {
    int64_t tick; /**< of the active branch */
    /** An entity, such as `Wolf#57`, `Ball` or `Plate[3,2]`: lists only what it does and what happens to it,
     * with every write to it and its parts. Or a place: lists only the writes to that. NULL lists everything
     * but writes. */
    const char *about;
    size_t limit; /**< on the entries; default RTK_STORY_LIMIT */
    /** Runs after each phase of a world, and with NULL before the first. It may read the world as drawing
     * does, and must change nothing. */
    void (*after_phase)(void *user, const char *phase);
    void *user;
} rtk_story_desc;

typedef struct rtk_story rtk_story;

/** Runs the tick and its events again, on one thread. The timeline ends up where it was. Destroy the story
 * before the timeline. */
RTK_API bool rtk_story_create(rtk_timeline *timeline, const rtk_story_desc *desc, rtk_story **story,
                              rtk_error *error);
/** NULL is fine. */
RTK_API void rtk_story_destroy(rtk_story *story);

/** How many entries it has. */
RTK_API size_t rtk_story_count(const rtk_story *story);
/** How many more came after the limit was reached. */
RTK_API size_t rtk_story_left_out(const rtk_story *story);
/** Gives the entries in the order in which they happened, counting from 0. False if there are no more. */
RTK_API bool rtk_story_get(const rtk_story *story, size_t index, rtk_story_entry *entry);

RTK_END_
#endif
