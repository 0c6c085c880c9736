/* One run of a program, whichever loop drives it: its options, its timeline, and how it ends. */
#ifndef RETICK_SRC_RUN_H
#define RETICK_SRC_RUN_H

#include <retick/inspect.h>
#include <retick/recording.h>
#include <retick/session.h>

#include "app/options.h"
#include "base/file.h"
#include "base/path.h"
#include "inspect/condition.h"

typedef struct {
    /* Set by the loop. */
    const char *name, *build;
    const char *former_name; /* optional: recordings under it are this program's too */
    uint32_t tick_rate;
    rtk_allocator allocator;
    rtk_clock clock;
    rtk_reporter reporter;
    rtk_options options;
    rtk_listener effects;
    const rtk_type *const *final_effects;
    size_t final_effect_count;
    bool allow_nan;

    uint64_t seed;
    rtk_timeline *timeline;
    int64_t last_tick; /* at which the run is over, or RTK_UNSET */
    rtk_recorder *recorder;
    char later_path[RTK_PATH_SIZE]; /* its file, after a saved game was loaded */
    bool has_lost_recording;
    rtk_recording *replay;
    int64_t replay_end;   /* past a crash, if the file is incomplete; or RTK_UNSET */
    int64_t opening_tick; /* where the loop is to pause at first, or RTK_UNSET */
    rtk_udp *udp;
    void (*old_handlers[2])(int); /* of signals, during a headless match */
    rtk_session *session;         /* owns the timeline */
    bool has_diverged;            /* from a peer, or on an earlier timeline */
    bool wants_evidence;
    rtk_checker *checker;
    rtk_condition condition;
    bool is_watching, has_found; /* for --find; the loop clears the second as it pauses */
    char found[RTK_PLACE_TEXT];
    rtk_error error; /* the failure that ends the run */
} rtk_run;

static inline bool rtk_run_failed(const rtk_run *run) { return run->error.status != RTK_OK; }
/* Where to note a failure: NULL if there is one already. */
static inline rtk_error *rtk_run_error(rtk_run *run) { return rtk_run_failed(run) ? NULL : &run->error; }

/* Once the options are known, and before the simulation is made. */
bool rtk_run_prepare(rtk_run *run);
rtk_timeline_desc rtk_run_timeline_desc(const rtk_run *run, const rtk_sim *sim);
bool rtk_run_begin(rtk_run *run, const rtk_sim *sim);

/* After a failure these do nothing. */
bool rtk_run_record(rtk_run *run, rtk_event event);
/* Also false, with no tick run, if --find holds here. */
bool rtk_run_step(rtk_run *run);
bool rtk_run_seek(rtk_run *run, int64_t tick);
bool rtk_run_seek_for(rtk_run *run, int64_t tick, int64_t ns);
bool rtk_run_resume(rtk_run *run);

bool rtk_run_is_over(const rtk_run *run);
/* Carries out --seek, and prints the last line. */
bool rtk_run_conclude(rtk_run *run);
/* Reports the failure, if any, frees everything, and gives the exit status. */
int rtk_run_end(rtk_run *run);

/* The parts of the above that concern files. */
bool rtk_run_open_replay(rtk_run *run);
bool rtk_run_begin_replay(rtk_run *run, const rtk_timeline_desc *desc);
/* A tick is otherwise compared only as it is left. */
void rtk_run_check_replay(const rtk_run *run);
void rtk_run_close_replay(rtk_run *run);
typedef enum { RTK_EVIDENCE_CHECK, RTK_EVIDENCE_DESYNC } rtk_evidence;
/* Makes sure that there is a recording up to here, and says where. */
void rtk_run_save_evidence(rtk_run *run, rtk_evidence why);
rtk_file_desc rtk_run_file(const rtk_run *run, const char *path);
/* Replaces the timeline and its checker, which may be NULL, with ones that begin with `state`. */
bool rtk_run_start_over(rtk_run *run, rtk_timeline *fresh, rtk_checker *checker, const rtk_snapshot *state);
/* Fails if --screenshot would replace a file unasked. */
bool rtk_run_may_take_screenshot(rtk_run *run);
bool rtk_run_start_recording(rtk_run *run);
bool rtk_run_finish_recording(rtk_run *run, rtk_error *error);

/* And those that concern --check and --find. */
bool rtk_run_begin_hunt(rtk_run *run);
/* True the first time that the condition holds. */
bool rtk_run_watch(rtk_run *run);
void rtk_run_heed_checker(rtk_run *run);
bool rtk_run_end_hunt(rtk_run *run);

/* And those that concern a match. All are fine with none. */
/* After a refusal that the host's seed may cure: takes that seed and forgets the attempt. */
bool rtk_match_adopt_seed(rtk_run *run);
void rtk_match_leave(rtk_run *run);
void rtk_match_end(rtk_run *run);

#endif
