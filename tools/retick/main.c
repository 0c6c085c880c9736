#include "tool.h"

#include "state/number.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    const char *name, *arguments, *help;
    int (*run)(tool_job *job);
    int paths;
    bool writes;
} command;

static const command commands[] = {
    {"info", "[--json] FILE", "what a recording holds, and whether it is complete", tool_info, 1, false},
    {"events", "[--json] FILE", "the events of the branch that was active last", tool_events, 1, false},
    {"state", "[--json] [--tick N] FILE", "the fields of the last keyframe, or the last at or before tick N",
     tool_state, 1, false},
    {"diff", "[--json] FILE FILE",
     "the first differing event, hash and fields; exits with 1 if there are any", tool_diff, 2, false},
    {"strip", "[--force] FILE OUTPUT", "a copy without keyframes, for sharing", tool_strip, 2, true},
    {"repair", "[--force] FILE OUTPUT",
     "a complete copy of a cut or damaged file, with what may have crashed on a branch of its own",
     tool_repair, 2, true}};

/* NULL means all. */
static void print_help(FILE *stream, const command *only) {
    for (const command *c = commands; c < commands + RTK_COUNT(commands); c++)
        if (!only || c == only) fprintf(stream, "retick %s %s\n    %s\n", c->name, c->arguments, c->help);
    fprintf(stream, "\nThe input is never changed. Exit status: 0 fine, 1 a difference, 2 bad usage or an "
                    "unusable file.\n");
}

void tool_warn(const rtk_error *problem) { fprintf(stderr, "retick: %s\n", problem->message); }

typedef struct {
    rtk_reading inner;
    int64_t next_update;
    bool on_terminal, shown;
} progress;

static bool show_progress(void *user, const rtk_record *record, uint64_t file_size, rtk_error *error) {
    progress *p = user;
    if (p->on_terminal && rtk_clock_now(NULL) > p->next_update) {
        fprintf(stderr, "\r%3d%%", (int)(100 * record->next / file_size));
        p->next_update = rtk_clock_now(NULL) + RTK_SECOND / 10;
        p->shown = true;
    }
    return !p->inner.visit || p->inner.visit(p->inner.user, record, file_size, error);
}

rtk_recording *tool_open(tool_job *job, const char *path, rtk_reading how) {
    progress p = {how, rtk_clock_now(NULL) + RTK_SECOND / 4, isatty(fileno(stderr)) != 0, false};
    rtk_recording *recording;
    const bool opened = rtk_recording_read(path, NULL, &(rtk_reading){true, show_progress, how.forgive, &p},
                                           &recording, &job->error);
    if (p.shown) fprintf(stderr, "\r    \r");
    if (opened && !recording->complete) {
        rtk_error warning;
        rtk_fail(&warning, RTK_ERROR_DATA, "%s is incomplete: it is whole up to tick %" PRId64,
                 recording->records.name, rtk_recording_get_info(recording).end);
        tool_warn(&warning);
    }
    return recording;
}

static bool parse_tick(const char *text, tool_job *job) {
    return rtk_integer_parse(text, 0, INT64_MAX, &job->tick) ||
           rtk_fail(&job->error, RTK_ERROR_ARGUMENT, "--tick takes a whole number, not \"%s\"", text);
}

static bool parse(const command *c, int argc, char **argv, tool_job *job, bool *help) {
    static const struct option options[] = {{"json", no_argument, NULL, 'j'},
                                            {"force", no_argument, NULL, 'f'},
                                            {"tick", required_argument, NULL, 't'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    for (int code; (code = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
        if (code == 'h') return *help = true;
        if (code == 'j' && !c->writes)
            job->json = true;
        else if (code == 'f' && c->writes)
            job->force = true;
        else if (code != 't' || c->run != tool_state)
            return rtk_fail(&job->error, RTK_ERROR_ARGUMENT, "cannot use %s here; usage: retick %s %s",
                            code == 't' ? "--tick" : argv[optind - 1], c->name, c->arguments);
        else if (!parse_tick(optarg, job))
            return false;
    }
    if (argc - optind != c->paths)
        return rtk_fail(&job->error, RTK_ERROR_ARGUMENT, "usage: retick %s %s", c->name, c->arguments);
    for (int i = 0; i < c->paths; i++) job->paths[i] = argv[optind + i];
    return true;
}

static void *allocate_or_exit(size_t size) {
    void *memory = malloc(size);
    if (memory) return memory;
    fprintf(stderr, "retick: out of memory\n");
    exit(RTK_EXIT_FAILURE);
}

static int run(int argc, char **argv, tool_job *job) {
    for (const command *c = commands; c < commands + RTK_COUNT(commands); c++) {
        bool help = false;
        if (strcmp(c->name, argv[0]) != 0) continue;
        if (!parse(c, argc, argv, job, &help)) return RTK_EXIT_FAILURE;
        if (help) print_help(stdout, c);
        return help ? RTK_EXIT_OK : c->run(job);
    }
    if (strcmp(argv[0], "--help") == 0 || strcmp(argv[0], "-h") == 0)
        print_help(stdout, NULL);
    else if (strcmp(argv[0], "--version") == 0)
        printf("retick %s, format %d\n", RTK_VERSION, RTK_FORMAT_VERSION);
    else
        rtk_fail(&job->error, RTK_ERROR_ARGUMENT, "there is no command \"%s\"; try --help", argv[0]);
    return job->error.status == RTK_OK ? RTK_EXIT_OK : RTK_EXIT_FAILURE;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        print_help(stderr, NULL);
        return RTK_EXIT_FAILURE;
    }
    json_set_alloc_funcs(allocate_or_exit, free);
    tool_job job = {.tick = -1};
    int status = run(argc - 1, rtk_utf8_arguments(argc, argv) + 1, &job);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        rtk_fail(&job.error, RTK_ERROR_SYSTEM, "cannot write the output: %s", strerror(errno));
        status = RTK_EXIT_FAILURE;
    }
    if (status == RTK_EXIT_FAILURE) tool_warn(&job.error);
    return status;
}
