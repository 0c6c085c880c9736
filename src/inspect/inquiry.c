/* Each question becomes a subject and a test of notes. The answer is the last note that passes. */
#include "inspect/inquiry.h"

#include "inspect/handles.h"
#include "timeline/operations.h"

/* Asking. */

static bool ask_why(rtk_inquiry *inquiry, const rtk_search_desc *desc, rtk_error *error) {
    const rtk_sim *sim = inquiry->notes.sim;
    inquiry->sought = RTK_SEEK_WRITE;
    inquiry->traces_each_tick = desc->sees_every_write;
    return rtk_place_parse_one(sim, desc->why, &inquiry->subject.place, error) &&
           rtk_subject_parse(sim, desc->why, &inquiry->subject, error);
}

static bool ask_about_life(rtk_inquiry *inquiry, const rtk_search_desc *desc, rtk_error *error) {
    const rtk_sim *sim = inquiry->notes.sim;
    if (!rtk_subject_parse(sim, desc->birth_of ? desc->birth_of : desc->death_of, &inquiry->subject, error))
        return false;

    inquiry->subject.is_field = false;
    inquiry->sought = desc->birth_of ? RTK_SEEK_BIRTH : RTK_SEEK_DEATH;
    inquiry->looks_ahead = desc->death_of || !rtk_place_find(sim, &inquiry->subject.place);
    return true;
}

static bool ask_for_cause(rtk_inquiry *inquiry, const rtk_story_entry *entry, rtk_error *error) {
    if (entry->type == RTK_ENTRY_NONE)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "cause_of needs an entry, and this one is empty");
    if (!rtk_timeline_check_reach(inquiry->timeline, entry->tick, "seek a cause in", error)) return false;

    inquiry->last_tick = entry->tick;
    inquiry->number = entry->cause;
    inquiry->phase_index = entry->phase_index;
    if (entry->cause) {
        inquiry->sought = RTK_SEEK_NUMBER;
    } else if (rtk_place_of_entity(inquiry->notes.sim, entry->maker, &inquiry->subject.place)) {
        inquiry->sought = entry->rule ? RTK_SEEK_INFLUENCE : RTK_SEEK_DEATH;
        inquiry->traces_each_tick = entry->rule != NULL;
    }
    return true;
}

bool rtk_inquiry_init(rtk_inquiry *inquiry, rtk_timeline *timeline, const rtk_search_desc *desc,
                      rtk_error *error) {
    *inquiry = (rtk_inquiry){.timeline = timeline,
                             .last_tick = rtk_timeline_tick(timeline),
                             .notes = {.sim = rtk_timeline_sim(timeline),
                                       .allocator = &rtk_timeline_get_desc(timeline)->allocator}};

    const bool is_asked = desc->why        ? ask_why(inquiry, desc, error)
                          : desc->cause_of ? ask_for_cause(inquiry, desc->cause_of, error)
                                           : ask_about_life(inquiry, desc, error);
    if (is_asked) inquiry->entity = rtk_subject_entity(inquiry->notes.sim, &inquiry->subject);
    return is_asked;
}

void rtk_inquiry_free(rtk_inquiry *inquiry) {
    if (inquiry->timeline) rtk_notes_free(&inquiry->notes);
}

/* Scanning. */

bool rtk_inquiry_sees_change(rtk_inquiry *inquiry) {
    rtk_place *place = &inquiry->subject.place;
    const rtk_sample before = inquiry->previous;
    const rtk_sample now = rtk_place_in_row(place, rtk_place_find(inquiry->notes.sim, place));
    inquiry->previous = now;
    inquiry->was_ever_present |= now.is_present;

    if (inquiry->sought == RTK_SEEK_WRITE) return !rtk_samples_equal(before, now);
    return before.is_present != now.is_present && now.is_present == (inquiry->sought == RTK_SEEK_BIRTH);
}

/* An entity may be born in one phase and die in the next. */
bool rtk_inquiry_look_closer(rtk_inquiry *inquiry) {
    const bool is_about_life = inquiry->sought == RTK_SEEK_BIRTH || inquiry->sought == RTK_SEEK_DEATH;
    if (!is_about_life || inquiry->was_ever_present || inquiry->traces_each_tick) return false;
    inquiry->traces_each_tick = true;
    return true;
}

/* Tracing. */

/* A system reads the state as its phase began, so nothing from then on can have moved it. */
static bool is_influence(const rtk_inquiry *inquiry, const rtk_note *note) {
    if (inquiry->notes.tick == inquiry->last_tick && note->phase_index >= inquiry->phase_index) return false;
    if (note->type != RTK_ENTRY_WRITE) return note->type != RTK_ENTRY_DEATH && note->type != RTK_ENTRY_EVENT;
    return rtk_acts_alone(&note->actor) || (note->actor.type == RTK_CAUSE_TOTAL && note->actor.rule);
}

static bool may_answer(void *user, const rtk_note *note) {
    const rtk_inquiry *inquiry = user;
    if (inquiry->sought == RTK_SEEK_NUMBER) return note->number == inquiry->number;
    if (inquiry->sought == RTK_SEEK_WRITE) return true;

    if (!rtk_entity_equal(note->entity, inquiry->entity)) return false;
    if (inquiry->sought == RTK_SEEK_INFLUENCE) return is_influence(inquiry, note);
    return note->type == (inquiry->sought == RTK_SEEK_BIRTH ? RTK_ENTRY_SPAWN : RTK_ENTRY_DEATH);
}

bool rtk_inquiry_trace(rtk_inquiry *inquiry, int64_t tick, bool *is_found, rtk_search_result *result,
                       rtk_error *error) {
    const bool seeks_number = inquiry->sought == RTK_SEEK_NUMBER;
    const rtk_trace_desc desc = {.subject = seeks_number ? NULL : &inquiry->subject,
                                 .accepts = may_answer,
                                 .limit = SIZE_MAX,
                                 .user = inquiry};
    const rtk_notes *notes = &inquiry->notes;
    if (!rtk_trace_tick(inquiry->timeline, tick, &desc, &inquiry->notes, error)) return false;

    size_t count = notes->list.count;
    while (count && notes->list.items[count - 1].outcome != RTK_OUTCOME_DONE) count--;
    *is_found = count > 0;
    if (!count) return true;

    rtk_note_as_entry(notes, count - 1, &result->entry);
    if (inquiry->sought == RTK_SEEK_WRITE) rtk_note_as_cause(notes, count - 1, &result->cause);
    return true;
}
