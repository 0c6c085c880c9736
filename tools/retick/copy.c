/* strip and repair: copying a file's records, all but some. */
#include "tool.h"

typedef struct {
    rtk_record_writer writer;
    bool keeps_keyframes;
} copier;

static bool copy_record(void *user, const rtk_record *record, uint64_t file_size, rtk_error *error) {
    (void)file_size;
    copier *c = user;
    if (record->type == RTK_RECORD_KEYFRAME && !c->keeps_keyframes) return true;
    rtk_put_bytes(rtk_record_begin(&c->writer, record->type), record->payload.at, record->payload.left);
    return rtk_record_end(&c->writer) || rtk_fail_with(error, &c->writer.error);
}

static void report_damage(void *user, const rtk_error *damage, bool is_fatal) {
    (void)user;
    fprintf(stderr, "retick: %s. %s\n", damage->message,
            is_fatal ? "The copy ends before it" : "That record is left out");
}

static int copy(tool_job *job, bool repairs) {
    if (rtk_file_is_same(job->paths[0], job->paths[1])) {
        rtk_fail(&job->error, RTK_ERROR_ARGUMENT, "the output must not be the input");
        return RTK_EXIT_FAILURE;
    }
    copier c = {.keeps_keyframes = repairs};
    rtk_recording *recording =
        rtk_records_create(&c.writer, job->paths[1], job->force, &(rtk_allocator){0})
            ? tool_open(
                  job, job->paths[0],
                  (rtk_reading){.visit = copy_record, .forgive = repairs ? report_damage : NULL, .user = &c})
            : NULL;
    /* The copy of a crash stays incomplete, so that it still plays on into the crash. */
    if (recording && (repairs || recording->complete)) rtk_records_complete(&c.writer);
    if (recording && repairs && !recording->complete)
        fprintf(stderr, "retick: the copy is complete, so it will not play on into a crash\n");
    if (recording) rtk_records_publish(&c.writer);
    const bool copied = rtk_records_close(&c.writer, &job->error) && recording;
    rtk_recording_close(recording);
    return copied ? RTK_EXIT_OK : RTK_EXIT_FAILURE;
}

int tool_strip(tool_job *job) { return copy(job, false); }
int tool_repair(tool_job *job) { return copy(job, true); }
