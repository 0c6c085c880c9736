/* Why, find, diff and set, against a scan of every state. A colony of ants is played once, and a census of
 * each tick is kept. The rules sign each change that they make, so the census also knows what why must
 * answer. */
#include "counter.h"
#include "inspect/series.h"

typedef enum { BY_SPAWN = 1, BY_SYSTEM, BY_SEND, BY_CLAIM, BY_EVENT } author;

typedef struct {
    int32_t value;
    author by;
    rtk_entity sender, parent;
} Ant;
typedef struct {
    int32_t value;
} Nest, Tally, Nudge;
typedef struct {
    rtk_entity from;
    author by;
} Gift;
RTK_TYPE(Ant, value, by, sender, parent);
RTK_TYPE(Nest, value);
RTK_TYPE(Tally, value);
RTK_TYPE(Nudge, value);
RTK_TYPE(Gift, from, by);

enum { ANTS = 12, TICKS = 400, MOST_ANTS = 40 };

/* Now and then changes something, in each of the ways that an update can. */
static void roam(rtk_ctx *ctx, const Ant *self, Ant *next) {
    const rtk_entity other = rtk_entity_at(ctx, Ant, (uint32_t)rtk_random_int(ctx, 0, 3));
    switch (rtk_random_int(ctx, 0, 150)) {
    case 0: *next = (Ant){self->value + 1, BY_SYSTEM, .parent = self->parent}; break;
    case 1:
    case 2:
    case 3: *rtk_send(ctx, Gift, other) = (Gift){rtk_self(ctx), BY_SEND}; break;
    case 4:
    case 5:
    case 6: *rtk_claim(ctx, Gift, other, 0) = (Gift){rtk_self(ctx), BY_CLAIM}; break;
    case 7: rtk_edit(ctx, Nest)->value++; break;
    case 8: rtk_total_add(ctx, Tally, value, 1); break;
    case 9:
        if (rtk_chance(ctx, 0.3f)) rtk_destroy(ctx, rtk_self(ctx));
        *rtk_spawn(ctx, Ant) = (Ant){0, BY_SPAWN, rtk_self(ctx), rtk_self(ctx)};
    }
}
RTK_SYSTEM(roam, Ant);

static void receive(rtk_ctx *ctx, Ant *self, const Gift *gift) {
    *self = (Ant){self->value + 1, gift->by, gift->from, self->parent};
    if (rtk_chance(ctx, 0.1f)) *rtk_send(ctx, Gift, gift->from) = (Gift){rtk_self(ctx), BY_SEND};
}
RTK_HANDLER(receive, Ant, Gift);

static void nudge(rtk_world *world, uint32_t source, const Nudge *event) {
    Ant *ant = rtk_world_edit(world, Ant, rtk_world_entities(world, Ant)[source]);
    *ant = (Ant){ant->value + event->value, BY_EVENT, .parent = ant->parent};
}
RTK_EVENT(nudge, Nudge);

typedef struct {
    uint32_t count;
    rtk_entity entities[MOST_ANTS];
    Ant ants[MOST_ANTS];
    Nest nests[MOST_ANTS];
    Tally tally;
} census;

static struct {
    rtk_world *world;
    rtk_timeline *timeline;
    int64_t now;
    census states[TICKS + 1];
    test_reports reports;
} colony;

/* Moves on at each reading, so that a slice of time runs out. */
static int64_t ticking_clock(void *now) { return *(int64_t *)now += 1000; }

/* Plays all the ticks and takes their censuses. An odd seed gets a tight budget for checkpoints. */
static void play_colony(uint64_t seed) {
    rtk_world *world = colony.world =
        new_world((rtk_world_desc){.seed = seed, .threads = 1, .reporter = reporter_into(&colony.reports)});
    rtk_world_add_kind(world, Ant);
    rtk_world_add_part(world, Ant, Nest);
    rtk_world_set_maximum(world, Ant, MOST_ANTS);
    rtk_world_add_global(world, Tally);
    rtk_world_add_system(world, "live", roam);
    rtk_world_add_handler(world, receive);
    rtk_world_add_event(world, nudge);
    for (int i = 0; i < ANTS; i++) rtk_world_spawn(world, Ant, NULL);
    run_ticks(world, 0);

    const rtk_sim sim = rtk_world_sim(world);
    OK(rtk_timeline_create(&(rtk_timeline_desc){.sim = sim,
                                                .clock = {ticking_clock, &colony.now},
                                                .budget = seed % 2 ? 30000 : 0},
                           &colony.timeline, &error));

    for (int64_t tick = 0; tick <= TICKS; tick++) {
        step_to(colony.timeline, tick);
        if (tick % 23 == 0)
            OK(rtk_timeline_record(colony.timeline,
                                   rtk_sim_event(&sim, Nudge, (uint32_t)tick % 5, &(Nudge){1}), &error));

        census *state = &colony.states[tick];
        state->count = rtk_world_count(world, Ant);
        state->tally = *rtk_world_global(world, Tally);
        memcpy(state->entities, rtk_world_entities(world, Ant), state->count * sizeof(rtk_entity));
        memcpy(state->ants, rtk_world_rows(world, Ant), state->count * sizeof(Ant));
        memcpy(state->nests, rtk_world_rows(world, Nest), state->count * sizeof(Nest));
    }
}

static void destroy_colony(void) {
    rtk_timeline_destroy(colony.timeline);
    rtk_world_destroy(colony.world);
}

static int row_of(int64_t tick, rtk_entity entity) {
    for (uint32_t row = 0; row < colony.states[tick].count; row++)
        if (rtk_entity_equal(colony.states[tick].entities[row], entity)) return (int)row;
    return -1;
}

/* The values that why is asked about. */
enum { ANT_VALUE, NEST_VALUE, TALLY_VALUE };

/* Gives -1 for an ant that is absent. Tick -1 is the first state, before its event. */
static int32_t value_at(int64_t tick, rtk_entity entity, int field) {
    const int row = row_of(tick < 0 ? 0 : tick, entity);
    if (field == TALLY_VALUE) return colony.states[tick < 0 ? 0 : tick].tally.value;
    if (row < 0) return -1;
    if (tick < 0) return 0;
    return field == NEST_VALUE ? colony.states[tick].nests[row].value : colony.states[tick].ants[row].value;
}

/* Runs a search to its end in slices. It must leave the game at the tick found, or else where it was. */
static rtk_search_result search(rtk_search_desc desc, int64_t slice) {
    rtk_search *running;
    rtk_search_result result = {0};
    const int64_t origin = rtk_timeline_tick(colony.timeline);
    OK(rtk_search_create(colony.timeline, &desc, &running, &error));
    while (!result.done) {
        const float progress = result.progress;
        OK(rtk_search_run(running, slice, &result, &error));
        assert_true(result.progress >= progress && result.progress <= 1);
    }

    rtk_search_destroy(running);
    assert_int_equal(rtk_timeline_tick(colony.timeline), result.found ? result.tick : origin);
    assert_int_equal(rtk_world_global(colony.world, Tally)->value,
                     colony.states[rtk_timeline_tick(colony.timeline)].tally.value);
    return result;
}

/* The cause must match the signature that the change left in the census. */
static void check_cause(const rtk_cause *cause, int64_t tick, rtk_entity entity, int field) {
    static const rtk_cause_type types[] = {[BY_SPAWN] = RTK_CAUSE_SPAWN,
                                           [BY_SYSTEM] = RTK_CAUSE_SYSTEM,
                                           [BY_SEND] = RTK_CAUSE_MESSAGE,
                                           [BY_CLAIM] = RTK_CAUSE_MESSAGE,
                                           [BY_EVENT] = RTK_CAUSE_EVENT};
    const int32_t value = value_at(tick, entity, field);
    const Ant *ant =
        value < 0 || field == TALLY_VALUE ? NULL : &colony.states[tick].ants[row_of(tick, entity)];
    const bool is_new = value_at(tick - 1, entity, field) < 0;

    assert_int_equal(cause->type, field == TALLY_VALUE ? RTK_CAUSE_TOTAL
                                  : !ant               ? RTK_CAUSE_DESTROY
                                  : field == ANT_VALUE ? types[ant->by]
                                  : is_new             ? RTK_CAUSE_SPAWN
                                                       : RTK_CAUSE_SYSTEM);
    if (field != TALLY_VALUE)
        assert_int_equal(rtk_entity_bits(cause->sender), rtk_entity_bits(!ant                 ? entity
                                                                         : field == ANT_VALUE ? ant->sender
                                                                         : is_new             ? ant->parent
                                                                                  : (rtk_entity){0}));

    if (value >= 0) assert_int_equal(strtol(cause->after, NULL, 10), value);
    if (value > 0)
        assert_int_equal(strtol(cause->before, NULL, 10),
                         field == TALLY_VALUE ? value_at(tick - 1, entity, TALLY_VALUE) : value - 1);
    assert_contains(cause->text, cause->type == RTK_CAUSE_EVENT ? "the event Nudge"
                                 : cause->type == RTK_CAUSE_MESSAGE
                                     ? "the handler receive, for a Gift sent by Ant#"
                                     : "roam");
}

TEST(why_agrees_with_a_scan_of_every_state) {
    int seen[RTK_CAUSE_DESTROY + 1] = {0};
    for (uint64_t seed = 0; seed < 8; seed++) {
        rtk_rng rng = seed;
        play_colony(seed);
        for (int i = 0; i < 150; i++) {
            const census *state = &colony.states[rtk_rng_int(&rng, 0, TICKS)];
            /* The first four rows get all the gifts, so half of the questions are about them. */
            const rtk_entity entity = state->entities[rtk_rng_bits(&rng) % (i % 2 ? 4 : state->count)];
            const int field = i % 5 < 3 ? ANT_VALUE : i % 5 == 3 ? NEST_VALUE : TALLY_VALUE;
            int64_t tick = rtk_rng_int(&rng, 0, i % 7 ? TICKS : 5);

            char label[RTK_VALUE_TEXT], place[64];
            rtk_entity_text(entity, label);
            snprintf(place, sizeof place, "%s%s.value",
                     field == TALLY_VALUE  ? "Tally"
                     : field == NEST_VALUE ? "Ant.Nest"
                                           : "Ant",
                     field == TALLY_VALUE ? "" : label);

            seek(colony.timeline, tick);
            const rtk_search_result result =
                search((rtk_search_desc){.why = place}, i % 3 ? INT64_MAX : 5000);

            while (tick >= 0 && value_at(tick, entity, field) == value_at(tick - 1, entity, field)) tick--;
            assert_int_equal(result.found ? result.tick : -1, tick);
            if (result.found) check_cause(&result.cause, tick, entity, field);
            seen[result.cause.type]++;
        }
        destroy_colony();
    }

    /* Every cause that a world can give has come up. */
    for (int type = 0; type <= RTK_CAUSE_DESTROY; type++) assert_true(seen[type] || type == RTK_CAUSE_TICK);
}

/* The condition of the next test, in C. */
static bool model_holds(void *user, int64_t tick) {
    const int limit = *(int *)user;
    const census *state = &colony.states[tick];
    bool holds = state->count == (uint32_t)limit + 20;
    for (uint32_t i = 0; i < state->count; i++)
        holds |= state->ants[i].value == limit && state->nests[i].value >= 2 && state->tally.value != 9;
    return holds;
}

TEST(find_agrees_with_a_scan_of_every_state) {
    for (uint64_t seed = 0; seed < 6; seed++) {
        play_colony(seed);
        for (int limit = 0; limit < 60; limit += 1 + limit / 6) {
            char text[160];
            snprintf(text, sizeof text,
                     " Ant.value==%d && 2 <= Ant.Nest.value&&Tally.value != 9 || count(Ant) = %d.0 ", limit,
                     limit + 20);
            for (int last = 0; last < 2; last++) {
                int64_t tick = last ? TICKS : 0;
                while (tick >= 0 && tick <= TICKS && !model_holds(&limit, tick)) tick += last ? -1 : 1;

                const rtk_search_result typed =
                    search((rtk_search_desc){.condition = text, .last = last}, 20000);
                const rtk_search_result coded =
                    search((rtk_search_desc){.holds = model_holds, .user = &limit, .last = last}, INT64_MAX);
                assert_true(typed.found == (tick >= 0 && tick <= TICKS) && coded.found == typed.found);
                assert_true(!typed.found || (typed.tick == tick && coded.tick == tick));
            }
        }
        destroy_colony();
    }
}

TEST(a_bad_condition_says_what_is_wrong) {
    static const char *const cases[][2] = {{"", "expected a field or a number at the end"},
                                           {"Bee.value > 1", "nothing named \"Bee\""},
                                           {"value > 1", "nothing named \"value\", but it has Ant.value"},
                                           {"Ant.size > 1", "Ant has no field \"size\""},
                                           {"Ant.value", "expected one of < <="},
                                           {"Ant.value > 1 and", "expected && or || at \"and\""},
                                           {"Ant#x.value > 1", "expected a number"},
                                           {"count(Ant > 1", "expected ) at"},
                                           {"Ant.sendr > 1", "it has .sender"},
                                           {"Ant > 1", "name a field of Ant, such as .value"}};
    rtk_search *running;
    play_colony(0);
    for (size_t i = 0; i < COUNT(cases); i++)
        FAILS(rtk_search_create(colony.timeline, &(rtk_search_desc){.condition = cases[i][0]}, &running,
                                &error),
              RTK_ERROR_ARGUMENT, cases[i][1]);
    FAILS(rtk_search_create(colony.timeline, &(rtk_search_desc){.why = "Ant.value"}, &running, &error),
          RTK_ERROR_ARGUMENT, "say which Ant, as in Ant#0");
    destroy_colony();
}

/* Counts changed values in counts[0], and ants that only one side has in counts[1]. */
static bool count_ant_differences(void *counts, const rtk_difference *difference) {
    const bool is_presence = !strcmp(difference->first, "absent") || !strcmp(difference->second, "absent");
    if (!strcmp(difference->region, "Ant") && (is_presence || strstr(difference->place, ".value")))
        ((int *)counts)[is_presence]++;
    return true;
}

TEST(a_diff_matches_rows_by_entity) {
    play_colony(2);
    for (int64_t first = 0; first < TICKS; first += 37) {
        const int64_t second = first * 7 % TICKS;
        int counts[2] = {0}, expected[2] = {0, (int)colony.states[second].count};
        for (uint32_t i = 0; i < colony.states[first].count; i++) {
            const int32_t later = value_at(second, colony.states[first].entities[i], ANT_VALUE);
            expected[0] += later >= 0 && later != colony.states[first].ants[i].value;
            expected[1] += later < 0 ? 1 : -1;
        }
        OK(rtk_timeline_diff(colony.timeline, (rtk_time){0, first}, (rtk_time){0, second},
                             count_ant_differences, counts, &error));
        assert_memory_equal(counts, expected, sizeof counts);
    }
    assert_int_equal(rtk_timeline_tick(colony.timeline), TICKS);
    destroy_colony();
}

static bool keep_difference(void *kept, const rtk_difference *difference) {
    assert_null(((rtk_difference *)kept)->region);
    *(rtk_difference *)kept = *difference;
    return true;
}

TEST(setting_a_value_is_an_event_on_a_branch_of_its_own) {
    play_colony(4);
    seek(colony.timeline, 100);
    FAILS(rtk_timeline_set(colony.timeline, "Tally.value", "1.5", &error), RTK_ERROR_ARGUMENT,
          "cannot hold 1.5");
    FAILS(rtk_timeline_set(colony.timeline, "Ant#999.value", "1", &error), RTK_ERROR_ARGUMENT,
          "there is no Ant#999.value");
    FAILS(rtk_timeline_set(colony.timeline, "world.header.tick", "-1", &error), RTK_ERROR_DATA,
          "out of range");

    OK(rtk_timeline_set(colony.timeline, "Tally.value", " -70 ", &error));
    step_to(colony.timeline, 150);
    seek(colony.timeline, 0);

    rtk_difference difference = {0};
    OK(rtk_timeline_diff(colony.timeline, (rtk_time){0, 100}, (rtk_time){1, 100}, keep_difference,
                         &difference, &error));
    assert_string_equal(difference.place, "Tally.value");
    assert_string_equal(difference.second, "-70");
    destroy_colony();
}

TEST(a_series_fills_in_slices_and_forgets_an_old_future) {
    static rtk_series series;
    rtk_place place;
    play_colony(3);
    OK(rtk_place_parse_one(rtk_timeline_sim(colony.timeline), "Tally.value", &place, &error));
    rtk_series_start(&series, colony.timeline, place);

    for (int i = 0; i < 300; i++) OK(rtk_series_fill(&series, i < 20 ? 200 : 0, INT64_MAX, 20000, &error));
    for (int64_t tick = 0; tick <= TICKS; tick++)
        assert_true(rtk_series_range(&series, tick, tick).high == (float)colony.states[tick].tally.value);

    /* Branch off, and play more ticks than the series has buckets. */
    seek(colony.timeline, 50);
    OK(rtk_timeline_set(colony.timeline, "Tally.value", "-100000", &error));
    step_to(colony.timeline, 2 * RTK_SERIES_BUCKETS + 9);
    const rtk_bucket all = rtk_series_range(&series, 0, INT32_MAX);
    assert_true(all.low == -100000 && all.high == (float)colony.states[49].tally.value &&
                all.known == 2 * RTK_SERIES_BUCKETS + 9);
    rtk_series_stop(&series);
    destroy_colony();
}

RUN_TESTS(CASE(why_agrees_with_a_scan_of_every_state), CASE(find_agrees_with_a_scan_of_every_state),
          CASE(a_bad_condition_says_what_is_wrong), CASE(a_diff_matches_rows_by_entity),
          CASE(setting_a_value_is_an_event_on_a_branch_of_its_own),
          CASE(a_series_fills_in_slices_and_forgets_an_old_future))
