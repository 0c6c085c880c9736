/* What the tracer notes of a tick. A note is small and has no text; it is put into words when someone reads
 * it. */
#ifndef RETICK_SRC_NOTES_H
#define RETICK_SRC_NOTES_H

#include <retick/inspect.h>

#include "base/support.h"
#include "state/place.h"

/* A payload is kept only so far, which is more than its text has room for. */
enum { RTK_NOTED_PAYLOAD = 256 };
/* The room for the text of one value. */
enum { RTK_NOTED_VALUE = sizeof((rtk_story_entry *)0)->before };

/* Who did something, and in answer to what. */
typedef struct {
    rtk_cause_type type;
    const char *rule;
    rtk_entity entity;
    uint32_t cause;  /* the number of the message, claim or event in hand */
    uint32_t source; /* of an event */
    uint32_t event_type;

    /* Of the message in hand. */
    const char *message, *requester;
    rtk_entity sender;
} rtk_actor;

/* Whether it changes the world directly, with no requests. */
static inline bool rtk_acts_alone(const rtk_actor *actor) {
    return actor->type == RTK_CAUSE_EVENT || actor->type == RTK_CAUSE_STEP;
}

typedef struct {
    rtk_entry_type type;
    rtk_outcome outcome;
    uint32_t number;
    uint32_t phase_index;
    const char *phase;
    rtk_actor actor;
    rtk_entity entity;
    rtk_place place; /* of a write. Outside a world, also the row of a spawn or a death */
    uint64_t key;    /* of a claim */
    float priority;

    const rtk_type *payload_type; /* may be NULL */
    /* Where its payload lies in the notes' bytes. That of a write is two strings: before and after. */
    size_t offset, size;
} rtk_note;

typedef struct {
    const rtk_sim *sim;
    const rtk_allocator *allocator;
    int64_t tick;
    RTK_ARRAY(rtk_note) list;
    rtk_bytes bytes;
    size_t left_out; /* how many came past a limit */
} rtk_notes;

/* Adds a note with a copy of its payload. False if memory runs out. */
bool rtk_notes_add(rtk_notes *notes, rtk_note note, const void *payload, size_t size);
void rtk_notes_clear(rtk_notes *notes);
void rtk_notes_free(rtk_notes *notes);

void rtk_note_as_entry(const rtk_notes *notes, size_t index, rtk_story_entry *entry);
/* The note must be of a write. */
void rtk_note_as_cause(const rtk_notes *notes, size_t index, rtk_cause *cause);

#endif
