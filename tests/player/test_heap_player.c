/* A player whose game has a heap: loads, matches on loopback sockets, and live reload. Each test runs with a
 * world and with a plain struct, and with and without a serialiser.
 *
 * The game is a chain of links on the heap, whose head is an adopted global. Each tick adds a link that
 * follows from the last, from the seed's level and from the input, through a function that the chain points
 * to. */
#define _GNU_SOURCE
#include "files.h"

#include "player/attachment.h"
#include "player/loader.h"

#include <ftw.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>

enum { TICK_RATE = 100, MOST_FRAMES = 5000, IS_WORLD = 1, HAS_SERIALISER = 2, FORMS = 4 };

typedef struct {
    int32_t push;
} Stick;
typedef struct {
    uint64_t height;
} Level;
typedef struct {
    uint64_t value;
    int32_t pushes[2];
} Digest;
RTK_TYPE(Stick, push);
RTK_TYPE(Level, height);
RTK_TYPE(Digest, value, pushes);

typedef uint64_t rule(uint64_t value);
static uint64_t first_rule(uint64_t value) { return rtk_mix(value); }
static uint64_t second_rule(uint64_t value) { return rtk_mix(value) + 1; }

typedef struct chain_link {
    struct chain_link *older;
    rule *next;
    uint64_t value;
} chain_link;

typedef struct {
    rtk_player *player;
    Digest digest;  /* the state, where the game has no world */
    rtk_heap *heap; /* the same */
    Level level;
    int32_t stick;
    int64_t tick_ns;
    test_heap memory;
    test_reports reports;
} machine;

static machine machines[2], *const ann = machines, *const bob = machines + 1, *running;
static chain_link *head;
static rtk_globals chain = RTK_GLOBALS(head); /* NOLINT(bugprone-sizeof-expression) */
static rule *code;
static int form;
static int64_t now;
static bool has_level; /* otherwise the seed shows only in the heap */

static void extend(rtk_heap *heap, rule *next, uint64_t value) {
    chain_link *newest = rtk_heap_malloc(heap, sizeof *newest);
    *newest = (chain_link){head, next, value};
    if (head) {
        rtk_heap_free(heap, head->older);
        head->older = NULL;
    }
    head = newest;
}

static void grow(rtk_heap *heap, Digest *digest, const Level *level) {
    now += running->tick_ns;
    extend(heap, head->next,
           head->next(head->value + level->height + (uint64_t)(digest->pushes[0] + 99 * digest->pushes[1])));
    digest->value = head->value;
}

static bool save(void *user, rtk_heap *heap, rtk_error *problem) {
    (void)user, (void)problem;
    rtk_heap_write(heap, &head->value, sizeof head->value);
    return true;
}

static bool load(void *user, rtk_heap *heap, const void *data, size_t size, rtk_error *problem) {
    (void)user, (void)problem;
    uint64_t value;
    assert_int_equal(size, sizeof value);
    memcpy(&value, data, size);
    extend(heap, head->next, value);
    return true;
}

static rtk_heap_desc heap_desc(void) {
    const bool has_serialiser = form & HAS_SERIALISER;
    return (rtk_heap_desc){
        .reserve = 4 << 20, .save = has_serialiser ? save : NULL, .load = has_serialiser ? load : NULL};
}

static void begin_chain(machine *self, rtk_heap *heap, uint64_t seed) {
    assert_null(head);
    self->level.height = has_level ? seed : 0;
    extend(heap, code, seed);
}

/* As a world */

static void grow_in_world(rtk_world *world, int64_t tick) {
    (void)tick;
    grow(rtk_world_heap(world), rtk_world_edit_global(world, Digest), rtk_world_global(world, Level));
}

static void push(rtk_world *world, uint32_t source, const Stick *stick) {
    rtk_world_edit_global(world, Digest)->pushes[source] = stick->push;
}
RTK_EVENT(push, Stick);

static void set_up(rtk_world *world, void *user) {
    machine *self = user;
    const rtk_heap_desc desc = heap_desc();
    rtk_heap *heap = rtk_world_add_heap(world, &desc);
    rtk_heap_adopt(heap, &chain);
    rtk_rng rng = rtk_world_rng(world, 0);
    begin_chain(self, heap, rtk_rng_bits(&rng));
    rtk_world_add_constant(world, Level, &self->level, 1);
    rtk_world_add_global(world, Digest);
    rtk_world_add_step(world, grow_in_world);
    rtk_world_add_event(world, push);
}

/* As a plain struct, whose `state` is its machine */

static void tick_plain(void *state, const rtk_step *step) {
    (void)step;
    machine *self = state;
    grow(self->heap, &self->digest, &self->level);
}

static void apply_plain(void *state, const rtk_event *event, const rtk_step *step) {
    (void)step;
    ((machine *)state)->digest.pushes[event->source] = ((const Stick *)event->data)->push;
}

static rtk_region region_of_plain(void *state, uint32_t index) {
    machine *self = state;
    if (index == 0) return (rtk_region){"digest", &self->digest, sizeof self->digest, .type = &Digest_type};
    return (rtk_region){"level", &self->level, sizeof self->level, &Level_type, .constant = true};
}

static void seed_plain(void *state, uint64_t seed) {
    machine *self = state;
    self->digest = (Digest){0};
    begin_chain(self, self->heap, seed);
}

/* The machines */

static void read_stick(void *user, uint32_t local_player, void *input) {
    (void)local_player;
    ((Stick *)input)->push = ((machine *)user)->stick;
}

static rtk_player_desc describe(machine *self, uint64_t seed, rtk_options options) {
    static const rtk_type *const events[] = {&Stick_type};
    *self = (machine){.stick = (int32_t)(self - machines) + 1};
    running = self;
    options.has_seed = seed != 0;
    options.seed = seed;
    options.threads = 1;
    rtk_player_desc desc = {.name = "chain",
                            .tick_rate = TICK_RATE,
                            .options = options,
                            .user = self,
                            .held_input = &Stick_type,
                            .max_players = 2,
                            .input = read_stick,
                            .allocator = heap_allocator(&self->memory),
                            .clock = clock_at(&now),
                            .reporter = reporter_into(&self->reports)};
    if (form & IS_WORLD) {
        desc.setup = set_up;
        return desc;
    }

    const rtk_heap_desc heap = heap_desc();
    OK(rtk_heap_create(&heap, &self->heap, &error));
    rtk_heap_adopt(self->heap, &chain);
    desc.seed = seed_plain;
    desc.sim = (rtk_sim){.state = self,
                         .tick = tick_plain,
                         .apply = apply_plain,
                         .event_types = events,
                         .event_type_count = 1,
                         .region_count = 2,
                         .region = region_of_plain,
                         .heap = self->heap};
    return desc;
}

static void start(machine *self, uint64_t seed, rtk_options options) {
    const rtk_player_desc desc = describe(self, seed, options);
    OK(rtk_player_create(&desc, &self->player, &error));
}

static void stop(machine *self) {
    assert_int_equal(rtk_player_finish(self->player), RTK_EXIT_OK);
    rtk_player_destroy(self->player);
    rtk_heap_destroy(self->heap);
    self->player = NULL;
    assert_int_equal(self->memory.live, 0);
}

static rtk_player_status status_of(const machine *self) { return rtk_player_get_status(self->player); }
static int64_t tick_of(const machine *self) { return rtk_timeline_tick(rtk_player_timeline(self->player)); }

static const Digest *digest_of(const machine *self) {
    return form & IS_WORLD ? rtk_world_global(rtk_player_world(self->player), Digest) : &self->digest;
}

static void run(int frames) {
    while (frames-- > 0) {
        now += RTK_SECOND / TICK_RATE;
        for (machine *each = machines; each < machines + COUNT(machines); each++) {
            running = each;
            if (each->player) OK(rtk_player_frame(each->player, &error));
        }
    }
}

/* A socket may have to send again, which it does by the real clock. */
#define RUN_UNTIL(condition) \
    for (int frames = 0; !(condition); frames++) { \
        assert_true(frames < MOST_FRAMES); \
        if (frames > 50) usleep(200); \
        run(1); \
    }

/* What a player's next ticks are to follow from. */
typedef struct {
    int64_t tick;
    uint64_t value, height;
} moment;

static moment moment_of(const machine *self) {
    return (moment){tick_of(self), digest_of(self)->value, self->level.height};
}

/* The model. The machine must be playing alone, with its stick held, and have come from there. */
static void assert_follows(const machine *self, moment from) {
    const uint64_t push = (uint64_t)self->stick * (status_of(self).seat ? 99 : 1);
    assert_true(tick_of(self) > from.tick);
    for (; from.tick < tick_of(self); from.tick++) from.value = code(from.value + from.height + push);
    assert_int_equal(digest_of(self)->value, from.value);
}

static void assert_plays_on_from(machine *self, moment from) {
    assert_int_equal(tick_of(self), from.tick);
    run(5);
    assert_follows(self, from);
}

static void for_each_form(void (*test)(void)) {
    for (int i = 0; i < 2 * FORMS; i++) {
        form = i % FORMS;
        has_level = i >= FORMS;
        code = first_rule;
        test();
        assert_null(head);
    }
}
#define FORM_TEST(name) \
    static void name##_in_one_form(void); \
    TEST(name) { for_each_form(name##_in_one_form); } \
    static void name##_in_one_form(void)

/* Saved games */

static moment save_a_game(uint64_t seed, int frames) {
    start(ann, seed, (rtk_options){.save = scratch(0), .force = true});
    run(frames);
    const moment saved = moment_of(ann);
    stop(ann);
    return saved;
}

FORM_TEST(a_game_of_any_seed_loads_and_that_can_be_undone) {
    const moment saved = save_a_game(5, 40);
    start(ann, 0, (rtk_options){.load = scratch(0)});
    assert_plays_on_from(ann, saved);
    stop(ann);

    for (uint64_t seed = 5; seed <= 6; seed++) {
        start(ann, seed, (rtk_options){0});
        run(20);
        moment other = moment_of(ann);
        OK(rtk_player_load(ann->player, scratch(0), &error));
        assert_plays_on_from(ann, saved);

        for (int i = 0; i < 3; i++) {
            const moment left = moment_of(ann);
            OK(rtk_player_undo_load(ann->player, &error));
            assert_plays_on_from(ann, other);
            other = left;
        }

        OK(rtk_player_save(ann->player, scratch(1), &error));
        other = moment_of(ann);
        OK(rtk_player_load(ann->player, scratch(0), &error));
        OK(rtk_player_load(ann->player, scratch(1), &error));
        assert_plays_on_from(ann, other);
        stop(ann);
    }
}

static float last_share, share_to_give_up_at;

static bool follow_progress(void *user, float share) {
    const machine *self = user;
    assert_true(share >= last_share && share <= 1);
    FAILS(rtk_player_frame(self->player, &error), RTK_ERROR_MISUSE, "callback");
    last_share = share;
    return share < share_to_give_up_at;
}

FORM_TEST(a_load_tells_its_progress_and_can_be_cancelled) {
    if (form & HAS_SERIALISER) return;
    const moment saved = save_a_game(5, 40);
    rtk_player_desc desc = describe(ann, 6, (rtk_options){0});
    desc.progress = follow_progress;
    OK(rtk_player_create(&desc, &ann->player, &error));
    run(10);

    const moment own = moment_of(ann);
    last_share = share_to_give_up_at = 0;
    assert_false(rtk_player_load(ann->player, scratch(0), &error));
    assert_plays_on_from(ann, own);

    share_to_give_up_at = 2;
    OK(rtk_player_load(ann->player, scratch(0), &error));
    assert_true(last_share == 1);
    assert_plays_on_from(ann, saved);
    stop(ann);

    start(ann, 5, (rtk_options){0});
    OK(rtk_player_load(ann->player, scratch(0), &error));
    assert_int_equal(ann->reports.count, 0);
    ann->tick_ns = RTK_SECOND / 10;
    OK(rtk_player_load(ann->player, scratch(0), &error));
    assert_contains(ann->reports.last.message, "replaying the game's past");
    stop(ann);
}

/* Matches */

static void host(machine *self) {
    OK(rtk_player_open_match(self->player, &(rtk_options){.host = "127.0.0.1:0", .wait_for = 1}, &error));
}

static void begin_to_join(machine *self, const machine *other) {
    char address[32];
    snprintf(address, sizeof address, "127.0.0.1:%d", status_of(other).port);
    OK(rtk_player_open_match(self->player, &(rtk_options){.join = address, .ticket = "bob"}, &error));
}

static void join(machine *self, const machine *other) {
    begin_to_join(self, other);
    RUN_UNTIL(status_of(self).seat == 1 && digest_of(self)->pushes[1] == self->stick);
    for (int i = 0; i < 3; i++, self->stick++) run(10);
    assert_false(status_of(self).match->desynced || status_of(other).match->desynced);
}

static void leave(machine *self) {
    OK(rtk_player_leave_match(self->player, &error));
    run(10);
}

static void assert_verifies(const char *path) {
    start(ann, 0, (rtk_options){.replay = path, .verify = true, .headless = true});
    assert_true(rtk_timeline_end(rtk_player_timeline(ann->player)) >
                rtk_timeline_base(rtk_player_timeline(ann->player)));
    stop(ann);
}

FORM_TEST(a_guest_of_any_seed_joins_late_and_again_and_its_recordings_verify) {
    save_a_game(5, 30);
    start(ann, 0, (rtk_options){.load = scratch(0), .record = "ann.rtk"});
    start(bob, has_level == (form == 1) ? 5 : 6, (rtk_options){.record = "bob.rtk"});
    run(20);
    host(ann);
    run(20);
    const moment own = moment_of(bob);
    const int32_t own_stick = bob->stick;

    for (int i = 0; i < 2; i++) {
        join(bob, ann);
        leave(bob);
        assert_plays_on_from(bob, moment_of(bob));
    }
    leave(ann);
    assert_plays_on_from(ann, moment_of(ann));

    bob->stick = own_stick;
    OK(rtk_player_undo_load(bob->player, &error));
    assert_plays_on_from(bob, own);
    stop(ann), stop(bob);

    static const char *const files[] = {"ann.rtk",           "bob.rtk",           "chain-match-1.rtk",
                                        "chain-match-2.rtk", "chain-match-3.rtk", "chain-alone-1.rtk",
                                        "chain-alone-2.rtk", "chain-alone-3.rtk", "chain-loaded-1.rtk"};
    for (size_t i = 0; i < COUNT(files); i++) {
        assert_verifies(files[i]);
        remove(files[i]);
    }
}

FORM_TEST(a_guests_own_game_is_whole_during_a_replay_and_after_giving_up) {
    if (form & HAS_SERIALISER) return;
    for (uint64_t seed = 5; seed <= 6; seed++) {
        start(ann, 5, (rtk_options){0}), start(bob, seed, (rtk_options){0});
        run(30);
        host(ann);
        bob->tick_ns = 10 * RTK_MILLISECOND;

        for (int gives_up = 1; gives_up >= 0; gives_up--) {
            const moment own = moment_of(bob);
            begin_to_join(bob, ann);
            RUN_UNTIL(status_of(bob).match->is_replaying);
            for (int i = 0; i < 4; i++) {
                run(1);
                assert_true(head->value == own.value && digest_of(bob)->value == own.value);
                assert_true(bob->level.height == own.height && status_of(bob).match->is_replaying);
            }
            if (!gives_up) break;
            OK(rtk_player_leave_match(bob->player, &error));
            bob->tick_ns = 0;
            assert_plays_on_from(bob, own);

            /* It must load on its own set-up, and not on the host's. */
            OK(rtk_player_save(bob->player, scratch(0), &error));
            OK(rtk_player_load(bob->player, scratch(0), &error));
            bob->tick_ns = 10 * RTK_MILLISECOND;
        }

        bob->tick_ns = 0;
        RUN_UNTIL(status_of(bob).seat == 1);
        leave(bob), leave(ann);
        stop(ann), stop(bob);
    }
}

static bool note_progress(void *user, float share) {
    (void)user;
    last_share = share;
    return true;
}

/* In a process of its own, so it asserts nothing. */
static bool joins_from_its_options(const char *address) {
    rtk_player_desc desc = describe(bob, 6, (rtk_options){.join = address, .ticket = "bob"});
    desc.progress = note_progress;
    bob->tick_ns = RTK_MILLISECOND;
    last_share = 0;
    if (!rtk_player_create(&desc, &bob->player, NULL)) return false;
    const bool has_shown_progress = last_share > 0 && last_share < 1;
    return status_of(bob).seed == 5 && tick_of(bob) >= 58 && has_shown_progress == !(form & HAS_SERIALISER);
}

FORM_TEST(a_guest_of_the_options_shows_its_progress_while_it_waits) {
    if (!has_level) return;
    start(ann, 5, (rtk_options){0});
    run(60);
    host(ann);
    char address[32];
    snprintf(address, sizeof address, "127.0.0.1:%d", status_of(ann).port);

    const pid_t guest = fork();
    if (!guest) {
        const bool has_joined = joins_from_its_options(address);
        if (bob->player) rtk_player_leave_match(bob->player, NULL);
        _exit(!has_joined);
    }
    int status = -1;
    while (waitpid(guest, &status, WNOHANG) == 0) {
        OK(rtk_player_frame(ann->player, &error));
        now += RTK_MILLISECOND;
        usleep(200);
    }
    assert_int_equal(status, 0);
    run(10);
    stop(ann);
}

/* Live reload. This program is its own loader. */

static rtk_loader loader;
static rtk_loader_wish wish;

#ifdef __ELF__
rtk_loader *rtk_find_loader(void) { return loader.folder ? &loader : NULL; }
#endif

static rtk_loader_wish give_wish(void *user) {
    (void)user;
    return wish;
}

static void take_answer(void *user, rtk_loader_wish answered, const rtk_error *problem) {
    (void)user, (void)answered;
    assert_string_equal(problem ? problem->message : "", "");
    wish = RTK_WISH_NOTHING;
}

static void come_back(rtk_loader_beginning beginning, rule *new_code) {
    stop(ann);
    code = new_code;
    loader.beginning = beginning;
    start(ann, 0, (rtk_options){0});
    while (rtk_player_get_reload_status(ann->player).is_catching_up) run(1);
    assert_ptr_equal(head->next, new_code);
}

static void reload(rule *new_code) {
    wish = RTK_WISH_HAND_OVER;
    run(1);
    come_back(RTK_BEGIN_RELOAD, new_code);
}

FORM_TEST(new_code_runs_from_the_start_despite_a_mark_a_load_a_match_or_a_crash) {
    if (!has_level) return;
    save_a_game(5, 15);
    loader = (rtk_loader){.folder = ".", .poll = give_wish, .answered = take_answer};
    if (!rtk_available_loader()) return;

    start(ann, 5, (rtk_options){0});
    const moment first = {0, head->value, ann->level.height};
    run(40);
    rtk_player_mark(ann->player, (rtk_marks){true, 20, 20});
    assert_contains(rtk_player_get_reload_status(ann->player).news, "from the start");
    reload(second_rule);
    assert_follows(ann, first);
    assert_int_equal(rtk_timeline_base(rtk_player_timeline(ann->player)), 0);
    come_back(RTK_BEGIN_AFTER_CRASH, second_rule);
    assert_follows(ann, first);
    reload(first_rule);

    /* A serialiser carries the loaded state across. Without one, the new rules run its past too. */
    OK(rtk_player_load(ann->player, scratch(0), &error));
    const moment start_of_run = form & HAS_SERIALISER ? moment_of(ann) : first;
    run(20);
    reload(second_rule);
    assert_follows(ann, start_of_run);
    come_back(RTK_BEGIN_AFTER_CRASH, second_rule);
    assert_follows(ann, start_of_run);

    start(bob, 6, (rtk_options){0});
    host(bob);
    run(20);
    join(ann, bob);
    leave(ann), leave(bob);
    stop(bob);
    reload(first_rule);
    assert_true(status_of(ann).seat == 1 && status_of(ann).seed == 6);
    run(1);
    assert_plays_on_from(ann, moment_of(ann));
    stop(ann);
    loader = (rtk_loader){0};
}

/* All files go into a folder of this process's own. */

static char folder[32];

static int enter_folder(void **state) {
    (void)state;
    snprintf(folder, sizeof folder, "chain %d", (int)getpid());
    return mkdir(folder, 0700) || chdir(folder);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    return remove(path);
}

static int leave_folder(void **state) {
    (void)state;
    return chdir("..") || nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}
#define FOLDER_CASE(name) cmocka_unit_test_setup_teardown(name, enter_folder, leave_folder)

RUN_TESTS(FOLDER_CASE(a_game_of_any_seed_loads_and_that_can_be_undone),
          FOLDER_CASE(a_load_tells_its_progress_and_can_be_cancelled),
          FOLDER_CASE(a_guest_of_any_seed_joins_late_and_again_and_its_recordings_verify),
          FOLDER_CASE(a_guests_own_game_is_whole_during_a_replay_and_after_giving_up),
          FOLDER_CASE(a_guest_of_the_options_shows_its_progress_while_it_waits),
          FOLDER_CASE(new_code_runs_from_the_start_despite_a_mark_a_load_a_match_or_a_crash))
