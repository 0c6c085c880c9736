/* The supervisor's loop. On a save it builds, has the game write a copy of its run, tries the new code on
 * that copy, and only then has the game hand over. If the game crashes, it starts it again from its
 * recording. */
#include "live/builder.h"
#include "live/trial.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Between looks at the files, and at the board while an answer is due. */
#define WATCH_NS (10 * RTK_MILLISECOND)
#define ANSWER_NS RTK_MILLISECOND
/* How long the game may compute with no frame while new code waits, and how long it may take to end. */
#define PATIENCE_NS (5 * RTK_SECOND)

/* A game that is brought back twice, and crashes within so many frames each time, would do so for ever. That
 * happens when its drawing is at fault. */
enum { FRAMES_OF_A_RECOVERY = 30, MOST_RELAPSES = 2, STATUS_OF_SIGNAL = 128 };

typedef struct {
    rtk_live_game game;
    rtk_builder builder;
    rtk_trial trial;
    rtk_interruption interruption;

    rtk_live_board *board;
    rtk_process process;
    unsigned version;  /* of the code that the run is under */
    bool is_recovered; /* the process began after a crash */
    int relapses;
    bool is_down; /* it has crashed again, and waits for new code */
    bool is_over;
} supervisor;

/* On stderr, and in the window until the next reload. */
RTK_PRINTF_(2, 3) static void announce(supervisor *self, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(self->board->message, sizeof self->board->message, format, arguments);
    va_end(arguments);
    self->board->message_count++;
    fprintf(stderr, "retick live: %s\n", self->board->message);
}

/* Versions. */

static void remove_version(const supervisor *self, unsigned version) {
    char *path = rtk_live_library_path(&self->game, version);
    unlink(path);
    free(path);
}

/* The game runs a copy, since the next build writes over the library. */
static bool copy_library(const supervisor *self, unsigned version, rtk_error *error) {
    char *path = rtk_live_library_path(&self->game, version);
    unlink(path);
    const int from = open(self->builder.library, O_RDONLY | O_CLOEXEC),
              to = from < 0 ? -1 : open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0700);
    ssize_t copied = to < 0 ? -1 : 1;
    while (copied > 0) copied = sendfile(to, from, NULL, INT32_MAX);
    if (copied < 0)
        rtk_fail(error, RTK_ERROR_SYSTEM, "cannot copy %s to %s: %s", self->builder.library, path,
                 strerror(errno));

    if (from >= 0) close(from);
    if (to >= 0) close(to);
    free(path);
    return copied == 0;
}

/* The game's process. */

static void start_game(supervisor *self, unsigned version, rtk_loader_beginning beginning,
                       rtk_loader_wish wish) {
    rtk_live_board *board = self->board;
    board->stage = RTK_STAGE_STARTING;
    board->version = version;
    board->wish = wish;
    board->beats = 0;
    board->problem.status = RTK_OK;
    self->is_recovered = beginning == RTK_BEGIN_AFTER_CRASH;

    rtk_error error;
    if (!rtk_process_fork(&self->process, NULL, &error)) {
        announce(self, "%s", error.message);
        self->process.status = W_EXITCODE(RTK_LIVE_FAILURE, 0);
        self->is_over = true;
    } else if (!self->process.id) {
        rtk_live_load(&self->game, board, beginning);
    }
}

static bool has_crashed(const rtk_process *process) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGSYS};
    for (size_t i = 0; i < RTK_COUNT(faults); i++)
        if (WIFSIGNALED(process->status) && WTERMSIG(process->status) == faults[i]) return true;
    return false;
}

static void handle_end(supervisor *self) {
    const bool has_played = self->board->stage != RTK_STAGE_STARTING;
    rtk_error cause;
    rtk_fail_with_end(&self->process, self->board, &cause);
    self->relapses = self->is_recovered && self->board->beats < FRAMES_OF_A_RECOVERY ? self->relapses + 1 : 0;

    if (!has_crashed(&self->process) || (!has_played && !self->is_recovered)) {
        if (!has_played && self->process.status != 0)
            announce(self, "the game did not start: %s", cause.message);
        self->is_over = true;
    } else if (self->relapses >= MOST_RELAPSES) {
        announce(self, "the game cannot be shown, since %s again. The run is kept until you save a fix",
                 cause.message);
        self->is_down = true;
    } else {
        announce(self, "The game is back, paused just before %s.", cause.message);
        start_game(self, self->version, RTK_BEGIN_AFTER_CRASH, RTK_WISH_NOTHING);
    }
}

static int64_t processor_time(const rtk_process *process) {
    clockid_t clock;
    return clock_getcpuclockid(process->id, &clock) == 0 ? rtk_read_clock(clock) : 0;
}

/* Waits for the game's answer, which is not there if its process ends first. A game that waits, for a key or
 * in a debugger, has all the time that it likes. One that computes with no end is killed, and counts as
 * having crashed. */
static bool await_answer(supervisor *self) {
    const int64_t began = rtk_process_now(), computed = processor_time(&self->process);
    bool is_overdue = false;
    while (self->board->wish != RTK_WISH_NOTHING && rtk_process_is_running(&self->process) &&
           rtk_process_wait(is_overdue ? WATCH_NS : ANSWER_NS, &self->interruption)) {
        if (rtk_process_now() - began < PATIENCE_NS) continue;
        if (self->board->stage == RTK_STAGE_PLAYING &&
            processor_time(&self->process) - computed > PATIENCE_NS / 2) {
            fputs("retick live: the game hangs, and is stopped\n", stderr);
            rtk_process_end(&self->process, SIGKILL, 0);
            self->process.status = W_EXITCODE(0, SIGABRT);
        } else if (!is_overdue) {
            fputs("retick live: the new code waits for the game to finish a frame\n", stderr);
        }
        is_overdue = true;
    }
    return self->board->wish == RTK_WISH_NOTHING;
}

/* A game that has crashed is brought back to answer, which it does before it draws or runs a tick. */
static bool ask(supervisor *self, rtk_loader_wish wish, rtk_error *error) {
    self->board->wish = wish;
    bool has_answered = await_answer(self);
    if (!has_answered && !self->interruption.signal && has_crashed(&self->process)) {
        start_game(self, self->version, RTK_BEGIN_AFTER_CRASH, wish);
        has_answered = await_answer(self);
    }
    if (!has_answered) return rtk_fail(error, RTK_ERROR_SYSTEM, "the game has ended");
    return self->board->answer.status == RTK_OK || rtk_fail_with(error, &self->board->answer);
}

/* Reloading. */

/* After a hand-over. Some games end their process instead of returning from main(), some cannot be
 * unloaded, and some never notice that the run is over. Those get a new process. */
static bool await_new_version(supervisor *self, unsigned version, rtk_error *error) {
    const rtk_live_board *board = self->board;
    const int64_t deadline = rtk_process_now() + PATIENCE_NS;
    for (;;) {
        const bool is_running = rtk_process_is_running(&self->process), has_begun = board->version == version;
        if (has_begun && board->stage == RTK_STAGE_PLAYING) return true;
        if (has_begun && !is_running) return rtk_fail_with_end(&self->process, board, error);

        if (has_begun && rtk_process_now() > deadline + PATIENCE_NS + self->trial.start_ns) {
            rtk_process_end(&self->process, SIGKILL, 0);
            return rtk_fail(error, RTK_ERROR_LIMIT, "it hangs before it has made its player");
        }
        if (!has_begun && (!is_running || rtk_process_now() > deadline)) {
            rtk_process_end(&self->process, SIGKILL, 0);
            start_game(self, version, RTK_BEGIN_RELOAD, RTK_WISH_NOTHING);
        }
        if (self->is_over || !rtk_process_wait(ANSWER_NS, &self->interruption))
            return rtk_fail(error, RTK_ERROR_SYSTEM, "interrupted");
    }
}

static bool swap_in(supervisor *self, unsigned version, rtk_error *error) {
    self->board->offered_version = version;
    if (!copy_library(self, version, error) || !ask(self, RTK_WISH_COPY, error) ||
        !rtk_trial_run(&self->trial, version, &self->interruption, error) ||
        !ask(self, RTK_WISH_HAND_OVER, error))
        return false;
    if (await_new_version(self, version, error)) return true;

    if (!self->process.id && !self->interruption.signal)
        start_game(self, self->version, RTK_BEGIN_RELOAD, RTK_WISH_NOTHING);
    return false;
}

static bool can_go_on(supervisor *self) {
    return !self->interruption.signal &&
           (rtk_process_is_running(&self->process) || has_crashed(&self->process));
}

/* An editor may save in several steps, or several files at once. So each build waits for a quiet moment, and
 * one that a save has overtaken is not used. */
static bool build_latest(supervisor *self, rtk_error *error) {
    bool is_built;
    do {
        while (rtk_process_wait(WATCH_NS, &self->interruption) && rtk_builder_notice_saves(&self->builder)) {
        }
        is_built = rtk_builder_build(&self->builder, &self->interruption, error);
    } while (!self->interruption.signal && rtk_builder_notice_saves(&self->builder));
    return is_built;
}

static void reload(supervisor *self) {
    const int64_t began = rtk_process_now();
    rtk_error error;
    if (!build_latest(self, &error)) {
        if (can_go_on(self))
            announce(self, "The build failed, and the old code plays on.\n%s", error.message);
        return;
    }

    const int64_t built = rtk_process_now();
    const unsigned version = self->version + 1;
    const bool is_swapped = swap_in(self, version, &error);
    self->is_down &= !self->process.id && has_crashed(&self->process);
    if (!is_swapped) {
        if (can_go_on(self)) announce(self, "The new code is refused: %s", error.message);
        return;
    }

    remove_version(self, self->version);
    self->version = version;
    self->is_recovered = false;
    self->board->message[0] = '\0';
    self->board->message_count++;
    const int64_t ms = (rtk_process_now() - began) / RTK_MILLISECOND;
    fprintf(stderr, "retick live: reloaded in %" PRId64 " ms, of which the build took %" PRId64 "\n", ms,
            (built - began) / RTK_MILLISECOND);
}

/* The whole run. */

static void supervise(supervisor *self) {
    const int64_t began = rtk_process_now();
    start_game(self, self->version, RTK_BEGIN_AFRESH, RTK_WISH_NOTHING);

    /* However many files there are, looking at them takes at most a tenth of a core. */
    int64_t look_ns = 0;
    while (!self->is_over && rtk_process_wait(RTK_MAX(WATCH_NS, 10 * look_ns), &self->interruption)) {
        if (!self->trial.start_ns && self->board->stage == RTK_STAGE_PLAYING)
            self->trial.start_ns = RTK_MIN(rtk_process_now() - began, PATIENCE_NS);
        if (!self->is_down && !rtk_process_is_running(&self->process)) {
            handle_end(self);
            continue;
        }

        const int64_t looked_at = rtk_process_now();
        const bool is_saved = rtk_builder_notice_saves(&self->builder);
        look_ns = rtk_process_now() - looked_at;
        if (is_saved) reload(self);
    }
}

/* Gives the game's status, as a shell would. */
static int end_game(supervisor *self) {
    rtk_process_end(&self->process, self->interruption.has_reached_game ? 0 : SIGTERM, PATIENCE_NS);
    const int status = self->process.status;
    return WIFSIGNALED(status) ? STATUS_OF_SIGNAL + WTERMSIG(status) : WEXITSTATUS(status);
}

static int build_and_supervise(supervisor *self) {
    rtk_error error;
    if (build_latest(self, &error) && copy_library(self, self->version, &error)) {
        supervise(self);
        return end_game(self);
    }
    if (self->interruption.signal) return STATUS_OF_SIGNAL + self->interruption.signal;
    fprintf(stderr, "retick live: the game cannot be built: %s\n", error.message);
    return RTK_LIVE_FAILURE;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

/* Its path is absolute, since a game may change its working folder. */
static bool make_folders(rtk_live_game *game) {
    const char *parent = getenv("TMPDIR");
    char *pattern = rtk_text_format("%s/retick-live-XXXXXX", parent && *parent ? parent : "/tmp");
    if (mkdtemp(pattern)) game->folder = realpath(pattern, NULL);
    if (game->folder) game->player_folder = rtk_text_format("%s/run", game->folder);

    const bool is_made = game->folder && mkdir(game->player_folder, 0700) == 0;
    if (!is_made) fprintf(stderr, "retick live: cannot make %s: %s\n", pattern, strerror(errno));
    free(pattern);
    return is_made;
}

int rtk_live_run(const rtk_live_recipe *recipe, int argc, char **argv) {
    rtk_live_board *boards =
        mmap(NULL, 2 * sizeof *boards, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    rtk_need_memory(boards != MAP_FAILED);
    supervisor self = {.game = {.argc = argc, .argv = argv}, .board = &boards[0]};
    self.trial = (rtk_trial){.game = &self.game, .board = &boards[1]};
    rtk_process_block_signals();

    int status = RTK_LIVE_FAILURE;
    if (make_folders(&self.game)) {
        rtk_builder_init(&self.builder, recipe, self.game.folder);
        status = build_and_supervise(&self);
        rtk_builder_free(&self.builder);
    }

    if (self.game.folder) nftw(self.game.folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    free(self.game.folder);
    free(self.game.player_folder);
    munmap(boards, 2 * sizeof *boards);
    return status;
}

int rtk_live_run_command(const char *const *command, const char *const *watched, const char *library,
                         int argc, char **argv) {
    return rtk_live_run(&(rtk_live_recipe){.command = command, .watched = watched, .library = library}, argc,
                        argv);
}
