/* Any bytes as a recording, with the checksums repaired so that they reach the parser. */
#include "fuzz.h"

#include "../heap/list_game.h"
#include "pong/rules.h"
#include "recording/recording.h"

#include <sys/mman.h>
#include <unistd.h>

enum { MOST_TICKS = 300 };

static void repair(uint8_t *bytes, size_t size) {
    for (size_t at = RTK_PREAMBLE; at + RTK_RECORD_OVERHEAD <= size;) {
        uint32_t claimed;
        memcpy(&claimed, bytes + at + 1, sizeof claimed);
        const size_t payload = RTK_MIN((size_t)claimed, size - at - RTK_RECORD_OVERHEAD);
        rtk_record_seal(bytes + at, payload, at);
        at += RTK_RECORD_OVERHEAD + payload;
    }
}

static bool go_on(void *user, const rtk_difference *difference) {
    (void)difference;
    return ++*(int *)user < 50;
}

static void compare_states(rtk_recording *recording) {
    rtk_snapshot base = {.allocator = frugal}, keyframe = base;
    const rtk_stamps *keyframes = &recording->lineage.keyframes;
    if (keyframes->count && rtk_recording_read_state(recording, recording->base_offset, &base, NULL) &&
        rtk_recording_read_state(recording, keyframes->items->value, &keyframe, NULL))
        rtk_snapshot_diff(&base, &keyframe, go_on, &(int){0}, NULL);
    rtk_snapshot_free(&base);
    rtk_snapshot_free(&keyframe);
}

static void replay(rtk_recording *recording, const char *name, rtk_sim sim) {
    rtk_timeline *timeline;
    const rtk_timeline_desc desc = {.sim = sim, .allocator = frugal, .reporter = deaf};
    if (!rtk_recording_replay(recording, name, &desc, &timeline, NULL)) return;

    const int64_t base = rtk_timeline_base(timeline);
    rtk_timeline_seek_for(timeline, rtk_timeline_end(timeline), 0, NULL);
    if (rtk_timeline_end(timeline) - base < MOST_TICKS) rtk_recording_verify(recording, NULL);
    for (uint32_t i = 0; i < rtk_timeline_branch_count(timeline) && i < 4; i++) {
        rtk_timeline_switch(timeline, i, base + 20, NULL);
        rtk_timeline_remove_branch(timeline, i + 2, NULL);
    }
    rtk_timeline_destroy(timeline);
}

static void replay_pong(rtk_recording *recording) {
    rtk_world *world;
    require(rtk_world_create(&(rtk_world_desc){.threads = 1, .allocator = frugal}, &world, NULL));
    pong_game().setup(world, NULL);
    require(rtk_world_start(world, NULL));
    replay(recording, "pong", rtk_world_sim(world));
    rtk_world_destroy(world);
}

static bool is_short(void *user, int64_t done, int64_t total) {
    (void)user, (void)done;
    return total < MOST_TICKS;
}

/* A heap that has a serialiser takes both forms of packed state. */
static void replay_list(rtk_recording *recording) {
    list_game game = {.has_serialiser = true};
    require(list_game_create(&game, NULL));
    rtk_recording_configure(recording, &(rtk_load_desc){.progress.tell = is_short});
    replay(recording, "list", game.sim);
    list_game_destroy(&game);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    uint8_t *bytes = malloc(size + 1);
    const int file = memfd_create("recording", 0);
    require(bytes && file >= 0);
    repair(memcpy(bytes, data, size), size);
    require(write(file, bytes, size) == (ssize_t)size);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    rtk_recording *recording;
    if (rtk_recording_open(path, &frugal, &recording, NULL)) {
        compare_states(recording);
        if (strcmp(recording->name, "list") == 0)
            replay_list(recording);
        else
            replay_pong(recording);
        rtk_recording_close(recording);
    }
    close(file);
    free(bytes);
    return 0;
}
