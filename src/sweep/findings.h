/* The findings of a sweep: a recording of each distinct way in which its runs have ended early. Runs keep no
 * history, so when the sweep is complete, the run that stands for a finding is played again with a recorder.
 *
 * A file's name has a hash of the sweep, the build and the finding. So no file is ever replaced: the same
 * sweep finds its own recordings again, and any other makes new ones. */
#ifndef RETICK_SRC_SWEEP_FINDINGS_H
#define RETICK_SRC_SWEEP_FINDINGS_H

#include "sweep/causes.h"
#include "sweep/run.h"

typedef struct {
    const rtk_plan *plan; /* NULL if this sweep keeps none, and then these calls do nothing */
    const char *folder;
    const char *csv; /* NULL if the rows go where they cannot be read again */
    uint64_t identity;
    rtk_causes causes;
} rtk_findings;

/* `identity` is a hash of the sweep. Fails if the folder cannot be had. */
bool rtk_findings_begin(rtk_findings *findings, const rtk_plan *plan, rtk_measures *measures,
                        uint64_t identity, rtk_error *error);

/* Adds the place in the code to the cause of a crash. */
void rtk_findings_place_crash(const rtk_findings *findings, const rtk_job_result *result, rtk_error *cause);
/* Hears each run's rows. */
void rtk_findings_note(rtk_findings *findings, const void *rows, size_t size);

/* Once the CSV is complete: writes the recordings, and prints how to replay and shrink each. */
bool rtk_findings_keep(rtk_findings *findings, rtk_error *error);

#endif
