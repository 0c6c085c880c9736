/* A recording meets later builds of its program. */
#include "counter.h"
#include "edition.h"
#include "files.h"
#include "state/value.h"

int64_t rule_changes_at;
static test_reports warnings;

static void record_first_edition(void) {
    rtk_world *world = edition1();
    const rtk_file_desc file = file_at(scratch(0));
    rtk_timeline *timeline;
    rtk_recorder *recorder;
    rule_changes_at = INT64_MAX;
    OK(rtk_timeline_create(&(rtk_timeline_desc){.sim = rtk_world_sim(world)}, &timeline, &error));
    OK(rtk_recorder_start(timeline, &file, &recorder, &error));
    play_first_edition(timeline);
    OK(rtk_recorder_finish(recorder, &error));
    rtk_timeline_destroy(timeline);
    rtk_world_destroy(world);
}

static bool verify_with(rtk_world *world) {
    const replay r = open_replay(
        scratch(0), (rtk_timeline_desc){.sim = rtk_world_sim(world), .reporter = reporter_into(&warnings)});
    const bool verified = rtk_recording_verify(r.recording, &error);
    assert_true(!verified || rtk_timeline_tick(r.timeline) == 1500);
    close_replay(r);
    rtk_world_destroy(world);
    return verified;
}

TEST(added_reordered_and_removed_fields_kinds_and_events_load_by_name) {
    record_first_edition();
    OK(verify_with(edition1()));
    OK(verify_with(edition2()));
    assert_int_equal(warnings.count, 0);
    OK(verify_with(edition3()));
    assert_contains(warnings.last.message, "Ship.honks is missing from this build");
}

TEST(a_changed_rule_is_reported_at_its_first_tick_with_its_field) {
    record_first_edition();
    rule_changes_at = 777;
    static const char exact[] =
        "differs from the recording at tick 777; at the keyframe 423 ticks later, Ship#2.x is ";
    FAILS(verify_with(edition1()), RTK_ERROR_DIVERGENCE, exact);
    FAILS(verify_with(edition2()), RTK_ERROR_DIVERGENCE, exact);
    FAILS(verify_with(edition3()), RTK_ERROR_DIVERGENCE,
          "between ticks 601 and 1200; at tick 1200, Ship#2.x is ");
}

TEST(plain_playback_reports_a_changed_rule_too_and_goes_on) {
    record_first_edition();
    rule_changes_at = 100;
    test_reports reports = {0};
    rtk_world *world = edition2();
    const replay r = open_replay(
        scratch(0), (rtk_timeline_desc){.sim = rtk_world_sim(world), .reporter = reporter_into(&reports)});
    step_to(r.timeline, 101);
    assert_int_equal(reports.count, 1);
    assert_contains(reports.last.message, "at tick 100");
    seek(r.timeline, 1500);
    assert_int_equal(reports.count, 2);
    assert_contains(reports.last.message, "Ship#2.x");
    close_replay(r);
    rtk_world_destroy(world);
}

TEST(an_opaque_block_of_another_size_is_refused_by_name) {
    counter_game game = {0};
    rtk_timeline_desc desc = counter_desc(&game);
    const rtk_file_desc file = file_at(scratch(0));
    rtk_recording *recording;
    rtk_timeline *timeline;
    OK(rtk_sim_save(&desc.sim, 0, &file, &error));
    desc.sim.size -= 8;
    OK(rtk_recording_open(scratch(0), NULL, &recording, &error));
    FAILS(rtk_recording_replay(recording, "test", &desc, &timeline, &error), RTK_ERROR_DATA,
          "the region state has 16 bytes and cannot take 24");
    rtk_recording_close(recording);
}

TEST(a_number_that_changes_type_becomes_the_nearest) {
    static const struct {
        rtk_value from;
        rtk_scalar to;
        const char *text;
    } cases[] = {{{RTK_F64, .real = -3.9}, RTK_I8, "-3"},
                 {{RTK_F64, .real = -1e30}, RTK_I64, "-9223372036854775808"},
                 {{RTK_F32, .real = 1e30}, RTK_U64, "18446744073709551615"},
                 {{RTK_F64, .real = NAN}, RTK_I32, "0"},
                 {{RTK_I32, .integer = (uint64_t)-5}, RTK_U16, "0"},
                 {{RTK_U64, .integer = UINT64_MAX}, RTK_I16, "32767"},
                 {{RTK_I64, .integer = (uint64_t)-7}, RTK_F32, "-7"},
                 {{RTK_U8, .integer = 9}, RTK_BOOL, "true"},
                 {{RTK_F64, .real = 0.1}, RTK_F32, "0.1"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        char text[RTK_VALUE_TEXT];
        rtk_value_text(rtk_value_as(cases[i].from, cases[i].to), text);
        assert_string_equal(text, cases[i].text);
    }
}

RUN_TESTS(FILE_CASE(added_reordered_and_removed_fields_kinds_and_events_load_by_name),
          FILE_CASE(a_changed_rule_is_reported_at_its_first_tick_with_its_field),
          FILE_CASE(plain_playback_reports_a_changed_rule_too_and_goes_on),
          FILE_CASE(an_opaque_block_of_another_size_is_refused_by_name),
          CASE(a_number_that_changes_type_becomes_the_nearest))
