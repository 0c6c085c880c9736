/* A candidate is written from start to end, from pieces of the best script. Whatever is written passes
 * through one function, which keeps the candidate one that players could have made: joins and leaves
 * alternate, and a player whose join was cut does nothing. */
#include "sweep/cuts.h"

#include <retick/random.h>

#include "state/layout.h"
#include "state/leaves.h"
#include "state/sim.h"

/* The fields of an event after these are zeroed together with the last of them. */
enum { MOST_FIELDS = 64 };

typedef struct {
    const rtk_cutter *cutter;
    const rtk_script *best;
    rtk_script *script;
    int64_t shift;      /* from the ticks of `best` to those of `script` */
    bool drops_repeats; /* of held input that is in force already */
    enum { UNSEEN, JOINED, LEFT } presence[RTK_MAX_PLAYERS];
    size_t in_force[RTK_MAX_PLAYERS]; /* the index of each one's held input, plus 1 */
} script_draft;

static int64_t event_count(const rtk_script *script) { return (int64_t)script->cues.count; }

/* The place after the last event is the end. */
static int64_t tick_of(const rtk_script *script, int64_t index) {
    return index < event_count(script) ? script->cues.items[index].tick : script->end;
}

static int64_t events_through(const rtk_script *script, int64_t tick) {
    return (int64_t)rtk_script_events_before(script, tick + 1);
}

static bool is_held(const script_draft *draft, const rtk_cue *cue) {
    return cue->type == draft->cutter->held_type && cue->source < RTK_MAX_PLAYERS;
}

static bool is_presence(const script_draft *draft, const rtk_cue *cue) {
    return cue->type == draft->cutter->presence_type && cue->source < RTK_MAX_PLAYERS;
}

/* Fields. */

static size_t count_fields(const rtk_cutter *cutter, uint32_t type_number, size_t size) {
    if (type_number >= RTK_MAX_EVENT_TYPES || type_number == cutter->presence_type) return 0;
    const rtk_type *type = rtk_sim_event_type(cutter->sim, type_number);
    return RTK_MIN(type && type->size ? rtk_type_entry_count(type) : size, (size_t)MOST_FIELDS);
}

static void zero_field(const rtk_cutter *cutter, const rtk_cue *cue, size_t field, uint8_t *payload) {
    const rtk_type *type = rtk_sim_event_type(cutter->sim, cue->type);
    size_t offset = field, size = 1;
    if (type && type->size) {
        const rtk_field_entry entry = rtk_type_entry(type, field);
        offset = entry.offset;
        size = entry.text_size ? entry.text_size : rtk_scalar_size(entry.scalar);
    }
    memset(payload + offset, 0, field == MOST_FIELDS - 1 ? cue->size - offset : size);
}

/* Writing. */

#define NO_FIELD SIZE_MAX

static bool may_happen(script_draft *draft, const rtk_cue *cue, const uint8_t *payload) {
    if (cue->source >= RTK_MAX_PLAYERS) return true;
    if (cue->follows_join && draft->presence[cue->source] != JOINED) return false;
    if (!is_presence(draft, cue)) return true;

    const bool joins = payload && *payload;
    if (draft->presence[cue->source] == (joins ? JOINED : LEFT)) return false;
    draft->presence[cue->source] = joins ? JOINED : LEFT;
    draft->in_force[cue->source] = 0;
    return true;
}

/* With no payload, it is zeros. */
static void put(script_draft *draft, rtk_cue cue, const uint8_t *payload, size_t zeroed_field) {
    if (!may_happen(draft, &cue, payload)) return;
    rtk_script *script = draft->script;
    uint8_t *copy = rtk_script_add(script, cue, payload);
    if (!copy) return;
    if (zeroed_field != NO_FIELD) zero_field(draft->cutter, &cue, zeroed_field, copy);
    if (!is_held(draft, &cue)) return;

    size_t *in_force = &draft->in_force[cue.source];
    if (draft->drops_repeats && *in_force &&
        memcmp(script->payloads.items + script->cues.items[*in_force - 1].offset, copy, cue.size) == 0) {
        script->cues.count--;
        script->payloads.count -= cue.size;
    } else {
        *in_force = script->cues.count;
    }
}

static void put_at(script_draft *draft, const rtk_script *from, int64_t index, int64_t tick,
                   size_t zeroed_field) {
    rtk_cue cue = from->cues.items[index];
    const uint8_t *payload = rtk_script_payload(from, &cue);
    cue.tick = tick;
    put(draft, cue, payload, zeroed_field);
}

static void keep(script_draft *draft, int64_t first, int64_t end) {
    for (int64_t i = first; i < end; i++)
        put_at(draft, draft->best, i, tick_of(draft->best, i) + draft->shift, NO_FIELD);
}

static void keep_the_rest(script_draft *draft, int64_t first) {
    keep(draft, first, event_count(draft->best));
}

/* Of some events, keeps at `tick` only what lasts: joins, leaves, and each player's last held input. Without
 * that input, a key that was let go among them would stay down. */
static void keep_what_lasts(script_draft *draft, int64_t first, int64_t end, int64_t tick) {
    const rtk_cue *cues = draft->best->cues.items;
    int64_t last_held[RTK_MAX_PLAYERS] = {0};
    for (int64_t i = first; i < end; i++)
        if (is_held(draft, &cues[i])) last_held[cues[i].source] = i;

    draft->drops_repeats = true;
    for (int64_t i = first; i < end; i++)
        if (is_presence(draft, &cues[i]) || (is_held(draft, &cues[i]) && last_held[cues[i].source] == i))
            put_at(draft, draft->best, i, tick, NO_FIELD);
    draft->drops_repeats = false;
}

/* The passes that try everything in turn. */

static bool cut_group(script_draft *draft, uint64_t number) {
    const rtk_cutter *cutter = draft->cutter;
    const uint64_t first_type = 1 + RTK_MAX_PLAYERS, first_field = first_type + cutter->sim->event_type_count;
    draft->drops_repeats = number == 0 || number >= first_field;

    for (int64_t i = 0; i < event_count(draft->best); i++) {
        const rtk_cue *cue = &draft->best->cues.items[i];
        const bool is_dropped = number < first_type
                                    ? cue->source + 1 == number
                                    : number < first_field && cue->type == number - first_type;
        const bool is_zeroed = number >= first_field && is_held(draft, cue);
        if (!is_dropped)
            put_at(draft, draft->best, i, cue->tick, is_zeroed ? number - first_field : NO_FIELD);
    }
    return true;
}

enum { KEEPING_WHAT_LASTS, KEEPING_ALL, TICK_VARIANTS };

/* Makes the ticks `from` and `to` one. */
static bool cut_ticks(script_draft *draft, int64_t from, int64_t to, uint64_t variant) {
    const rtk_script *best = draft->best;
    if (to > best->end) return false;
    const int64_t first = events_through(best, from), end = events_through(best, to - 1);
    if (variant == KEEPING_ALL && first == end) return false;

    keep(draft, 0, first);
    if (variant == KEEPING_WHAT_LASTS)
        keep_what_lasts(draft, first, end, from);
    else
        for (int64_t i = first; i < end; i++) put_at(draft, best, i, from, NO_FIELD);
    draft->shift = from - to;
    keep_the_rest(draft, end);
    return true;
}

enum { WITH_THEIR_TICKS, ALONE, LETTING_GO, EVENT_VARIANTS };

static bool drop_events(script_draft *draft, int64_t first, int64_t size, uint64_t variant) {
    const rtk_script *best = draft->best;
    if (first >= event_count(best)) return false;
    const int64_t end = RTK_MIN(first + size, event_count(best));
    const rtk_cue *cue = &best->cues.items[first];
    keep(draft, 0, first);

    if (variant == WITH_THEIR_TICKS) {
        draft->shift = cue->tick - tick_of(best, end);
        if (!draft->shift) return false;
    } else if (variant == LETTING_GO) {
        if (!is_held(draft, cue) || end - first < 3) return false;
        put(draft, *cue, NULL, NO_FIELD);
        keep_what_lasts(draft, first, end, tick_of(best, end - 1));
    }
    keep_the_rest(draft, end);
    return true;
}

static bool cut_field(script_draft *draft, int64_t index, size_t field) {
    if (index >= event_count(draft->best)) return false;
    const rtk_cue *cue = &draft->best->cues.items[index];
    if (field >= count_fields(draft->cutter, cue->type, cue->size)) return false;

    keep(draft, 0, index);
    put_at(draft, draft->best, index, cue->tick, field);
    keep_the_rest(draft, index + 1);
    return true;
}

/* The passes that guess. Where each move depends on the last, nearly any one cut breaks the chain. But a game
 * forgets: walls, floors and restarts bring different pasts to much the same state, and a guess can hit one.
 */

/* From 0 to `most`, with both included. */
static int64_t draw(rtk_rng *rng, int64_t most) {
    return (int64_t)(rtk_rng_bits(rng) % (uint64_t)(most + 1));
}

/* The same, with each order of magnitude about as likely as any other. */
static int64_t draw_any_size(rtk_rng *rng, int64_t most) {
    int bits = 0;
    while (most >> (bits + 1)) bits++;
    return draw(rng, most >> draw(rng, bits));
}

/* Only the ending is run, so most endings are short. */
static bool leap(script_draft *draft, rtk_rng *rng) {
    enum { MOST_PARTS = 64 };
    const int64_t end = draft->best->end, to = end - draw(rng, end / (1 + draw_any_size(rng, MOST_PARTS)));
    if (!to) return false;
    const int64_t from = draw(rng, 1) ? draw(rng, to - 1) : draw_any_size(rng, to - 1);
    return cut_ticks(draft, from, to, KEEPING_WHAT_LASTS);
}

/* Puts up to `count` events of the script, or of the original, at random ticks of a stretch. */
static void improvise(script_draft *draft, rtk_rng *rng, int64_t count, int64_t tick, int64_t last_tick) {
    for (; count > 0; count--) {
        const rtk_script *from = draw(rng, 1) ? draft->best : draft->cutter->original;
        const int64_t index = draw(rng, event_count(from) - 1);
        tick += draw(rng, RTK_MIN(last_tick - tick, 2 * (last_tick - tick) / (count + 1)));
        if (!is_presence(draft, &from->cues.items[index])) put_at(draft, from, index, tick, NO_FIELD);
    }
}

/* Keeps all but one of some events, if there are any, spread as they were over a stretch of another length.
 */
static void rescale(script_draft *draft, rtk_rng *rng, int64_t first, int64_t end, int64_t length) {
    const rtk_script *best = draft->best;
    const int64_t start = first ? tick_of(best, first - 1) : 0, dropped = first + draw(rng, end - first - 1);
    const double scale = (double)length / (double)RTK_MAX(tick_of(best, end) - start, 1);
    for (int64_t i = first; i < end; i++) {
        const int64_t offset = (int64_t)(scale * (double)(tick_of(best, i) - start));
        if (i != dropped) put_at(draft, best, i, start + RTK_MIN(offset, length), NO_FIELD);
    }
}

static bool rewrite(script_draft *draft, rtk_rng *rng) {
    const rtk_script *best = draft->best;
    const int64_t count = event_count(best);
    if (!count) return false;

    const int64_t first = draw(rng, count - 1),
                  end = draw(rng, 3) ? first + 1 + draw_any_size(rng, count - first - 1) : count,
                  start = first ? tick_of(best, first - 1) : 0, old_length = tick_of(best, end) - start,
                  change = draw(rng, 3) ? draw_any_size(rng, old_length) : 0,
                  length = old_length + (draw(rng, 2) ? -change : change);
    keep(draft, 0, first);

    draft->drops_repeats = true;
    if (draw(rng, 2))
        improvise(draft, rng, draw(rng, end - first - (length >= old_length)), start, start + length);
    else
        rescale(draft, rng, first, end, length);
    draft->drops_repeats = false;

    draft->shift = length - old_length;
    keep_the_rest(draft, end);
    return true;
}

/* Passes. */

rtk_pass rtk_pass_over_groups(const rtk_cutter *cutter) {
    const size_t fields = count_fields(cutter, cutter->held_type, 0);
    return (rtk_pass){.sort = RTK_PASS_GROUPS,
                      .count = 1 + RTK_MAX_PLAYERS + cutter->sim->event_type_count + fields};
}

/* All cuts between the same two events are the same, so there need be no more places than events. */
rtk_pass rtk_pass_over_ticks(const rtk_script *script, int64_t size) {
    const int64_t stretches = script->end / size, gaps = event_count(script) + 1;
    return (rtk_pass){.sort = RTK_PASS_TICKS,
                      .count = (uint64_t)(2 * stretches < gaps ? stretches : gaps) * TICK_VARIANTS,
                      .size = size,
                      .stride = 2 * stretches < gaps ? size : 0};
}

/* A press and its release may begin at any index. */
rtk_pass rtk_pass_over_events(const rtk_script *script, int64_t size) {
    const int64_t stride = size <= 2 ? 1 : size;
    return (rtk_pass){.sort = RTK_PASS_EVENTS,
                      .count = (uint64_t)((event_count(script) + stride - 1) / stride) * EVENT_VARIANTS,
                      .size = size,
                      .stride = stride};
}

rtk_pass rtk_pass_over_fields(const rtk_cutter *cutter, const rtk_script *script) {
    size_t most = 0;
    for (size_t i = 0; i < script->cues.count; i++)
        most = RTK_MAX(most, count_fields(cutter, script->cues.items[i].type, script->cues.items[i].size));
    return (rtk_pass){.sort = RTK_PASS_FIELDS, .count = most * script->cues.count, .size = (int64_t)most};
}

static bool write_candidate(script_draft *draft, const rtk_pass *pass, uint64_t number) {
    const uint64_t left = pass->count - 1 - number;
    rtk_rng rng = rtk_rng_split(pass->seed, number);

    switch (pass->sort) {
    case RTK_PASS_GROUPS: return cut_group(draft, number);
    case RTK_PASS_TICKS: {
        const int64_t place = (int64_t)(left / TICK_VARIANTS),
                      from = pass->stride || !place ? place * pass->stride : tick_of(draft->best, place - 1);
        return cut_ticks(draft, from, from + pass->size, number % TICK_VARIANTS);
    }
    case RTK_PASS_EVENTS:
        return drop_events(draft, (int64_t)(left / EVENT_VARIANTS) * pass->stride, pass->size,
                           number % EVENT_VARIANTS);
    case RTK_PASS_FIELDS: return cut_field(draft, (int64_t)left / pass->size, left % (uint64_t)pass->size);
    case RTK_PASS_LEAPS: return leap(draft, &rng);
    default: return rewrite(draft, &rng);
    }
}

bool rtk_pass_propose(const rtk_pass *pass, uint64_t number, const rtk_cutter *cutter, const rtk_script *best,
                      rtk_script *candidate) {
    assert(number < pass->count);
    script_draft draft = {.cutter = cutter, .best = best, .script = candidate};
    rtk_script_clear(candidate);
    if (!write_candidate(&draft, pass, number)) return false;

    candidate->end = best->end + draft.shift;
    return !candidate->is_out_of_memory && rtk_script_is_smaller(candidate, best);
}
