#include "live/loader.h"

#include "app/parking.h"
#include "live/words.h"

#include <dlfcn.h>
#include <getopt.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The game's library finds these by name, so there is one of each in the process. */
static struct {
    rtk_loader loader;
    rtk_parking parking;
    rtk_live_board *board;
    char message[sizeof((rtk_live_board *)NULL)->message];
    unsigned message_count;
} self;

/* A player that the old code makes after its hand-over must not disturb that. */
rtk_loader *rtk_find_loader(void) { return self.board && !self.parking.is_handed_over ? &self.loader : NULL; }

rtk_parking *rtk_find_parking(void) { return self.board ? &self.parking : NULL; }

char *rtk_live_library_path(const rtk_live_game *game, unsigned version) {
    return rtk_text_format("%s/version-%u.so", game->folder, version);
}

/* What the player calls. */

static void post(rtk_error *place, const rtk_error *problem) {
    *place = problem ? *problem : (rtk_error){.status = RTK_OK};
}

/* The game gets no chance to do what it does at its end, such as saving. */
static void end_trial(const rtk_error *problem) {
    post(&self.board->problem, problem);
    if (!problem) self.board->stage = RTK_STAGE_PLAYING;
    _exit(problem ? RTK_LIVE_FAILURE : EXIT_SUCCESS);
}

static void note_creation(void *user, const rtk_error *problem) {
    (void)user;
    if (rtk_is_trial(&self.parking)) {
        if (problem || !self.parking.draws_in_trial) end_trial(problem);
        return;
    }
    post(&self.board->problem, problem);
    if (problem) return;
    self.loader.beginning = RTK_BEGIN_AFRESH;
    self.board->stage = RTK_STAGE_PLAYING;
}

static void count_beat(void *user) {
    (void)user;
    atomic_fetch_add_explicit(&self.board->beats, 1, memory_order_relaxed);
}

/* If the supervisor writes meanwhile, its count rises afterwards, and the next frame copies it again. */
static void copy_message(void) {
    const unsigned count = self.board->message_count;
    if (count == self.message_count) return;
    self.message_count = count;
    memcpy(self.message, self.board->message, sizeof self.message - 1);
    self.loader.message = *self.message ? self.message : NULL;
}

static rtk_loader_wish poll_board(void *user) {
    count_beat(user);
    copy_message();
    return self.board->wish;
}

static void note_answer(void *user, rtk_loader_wish wish, const rtk_error *problem) {
    (void)user;
    post(&self.board->answer, problem);
    if (wish == RTK_WISH_HAND_OVER && !problem) {
        self.parking.is_handed_over = true;
        self.board->stage = RTK_STAGE_HANDED_OVER;
    }
    self.board->wish = RTK_WISH_NOTHING;
}

/* Loading. */

typedef int (*main_function)(int argc, char **argv, char **environment);

static _Noreturn void fail_to_load(const char *cause) {
    rtk_fail(&self.board->problem, RTK_ERROR_SYSTEM, "%s", cause);
    _exit(RTK_LIVE_FAILURE);
}

/* Those that a version has brought with it outlast it, and with them a parked window. */
static void keep_dependencies(void *library) {
    struct link_map *entry;
    if (dlinfo(library, RTLD_DI_LINKMAP, &entry) != 0) return;
    while ((entry = entry->l_next)) dlopen(entry->l_name, RTLD_LAZY | RTLD_NOLOAD);
}

static void *open_version(const rtk_live_game *game) {
    char *path = rtk_live_library_path(game, self.board->version);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        const char *cause = dlerror();
        fail_to_load(strncmp(cause, path, strlen(path)) == 0 ? cause + strlen(path) + strlen(": ") : cause);
    }
    free(path);
    keep_dependencies(library);
    return library;
}

/* The old globals must be destroyed before the new ones are made, since both may own one thing, such as a
 * window. Some code cannot be unloaded, as when a thread_local has a destructor. The process then ends, and
 * the supervisor starts another. */
static void close_version(const rtk_live_game *game, void *library) {
    dlclose(library);
    char *path = rtk_live_library_path(game, self.board->version);
    const bool is_still_loaded = dlopen(path, RTLD_LAZY | RTLD_NOLOAD) != NULL;
    free(path);
    if (is_still_loaded) exit(EXIT_SUCCESS);
}

/* Returns only after a hand-over. Each main() gets arguments of its own, since it may change them. */
static void call_main(const rtk_live_game *game, void *library) {
    /* ISO C has no cast from a pointer to data to a pointer to a function. */
    const union {
        void *address;
        main_function function;
    } found = {dlsym(library, "main")};
    if (!found.function) fail_to_load("the game has no main()");

    rtk_words arguments = {0};
    for (int i = 0; i < game->argc; i++) rtk_words_add(&arguments, game->argv[i]);
    char **given = calloc(arguments.count + 1, sizeof *given);
    rtk_need_memory(given);
    rtk_copy(given, arguments.items, arguments.count * sizeof *given);

    optind = 1; /* for a game that uses getopt() */
    const int status = found.function(game->argc, given, environ);
    if (!self.parking.is_handed_over) exit(status);
    free(given);
    rtk_words_free(&arguments);
}

void rtk_live_load(const rtk_live_game *game, rtk_live_board *board, rtk_loader_beginning beginning) {
    self.board = board;
    self.loader = (rtk_loader){.folder = game->player_folder,
                               .beginning = beginning,
                               .created = note_creation,
                               .progressed = count_beat,
                               .poll = poll_board,
                               .answered = note_answer};
    if (beginning == RTK_BEGIN_TRIAL) self.parking.end_trial = end_trial;

    for (;;) {
        void *library = open_version(game);
        call_main(game, library);
        close_version(game, library);

        self.parking.is_handed_over = self.loader.is_taken = false;
        self.loader.beginning = RTK_BEGIN_RELOAD;
        board->stage = RTK_STAGE_STARTING;
        board->version = board->offered_version;
    }
}
