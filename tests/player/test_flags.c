/* A command line as options. */
#include "support.h"

#include "base/arguments.h"

static bool parse(rtk_options *options, const rtk_usage *usage, const char *line) {
    static char text[1024];
    char *argv[64] = {text};
    int argc;
    snprintf(text, sizeof text, "%s", line);
    OK(rtk_split_arguments(text, &argc, argv, COUNT(argv), &error));
    return rtk_flags_parse(options, usage, argc, argv, &error);
}

TEST(each_flag_sets_the_option_of_its_name) {
    rtk_options options = {0};
    OK(parse(&options, &(rtk_usage){0},
             "--autoplay --ticks 0 --seek=2 --seed 0xffffffffffffffff --threads 3 --history-mib 4 --record a "
             "--replay b "
             "--load c --save 'd e' --screenshot=--f --force --verify --check --find g --find-last h "
             "--inspect --host i "
             "--join j --key k --key-file l --players 5 --wait-for 6 --spectate --delay 7 --lag 8 --loss 9"));
    assert_true(options.headless && options.autoplay && options.force && options.verify && options.check &&
                options.inspect && options.spectate && options.prints_results && !options.help);
    assert_true(options.has_ticks && options.ticks == 0 && options.has_seek && options.seek == 2 &&
                options.has_seed && options.seed == UINT64_MAX);

    const uint32_t counts[] = {options.threads, options.history_mib, options.players, options.wait_for,
                               options.delay,   options.lag,         options.loss};
    for (size_t i = 0; i < COUNT(counts); i++) assert_int_equal(counts[i], i + 3);
    char texts[64];
    snprintf(texts, sizeof texts, "%s%s%s%s%s%s%s%s%s%s%s", options.record, options.replay, options.load,
             options.save, options.screenshot, options.find, options.find_last, options.host, options.join,
             options.key, options.key_file);
    assert_string_equal(texts, "abcd e--fghijkl");
}

TEST(a_delay_of_zero_is_fixed_and_the_settings_of_a_match_need_one) {
    rtk_options options = {0};
    OK(parse(&options, &(rtk_usage){0}, "--name Ann"));
    OK(rtk_options_check(&options, &error));
    assert_false(options.has_delay || options.no_key || options.listed);

    OK(parse(&options, &(rtk_usage){0},
             "--name Ann --delay 0 --no-key --listed --ticket t --idle-after-ms 5 --drop-after-ms 6000"));
    assert_true(options.has_delay && options.delay == 0 && options.no_key && options.listed);
    assert_true(options.idle_after_ms == 5 && options.drop_after_ms == 6000);
    assert_true(strcmp(options.name, "Ann") == 0 && strcmp(options.ticket, "t") == 0);
    FAILS(rtk_options_check(&options, &error), RTK_ERROR_ARGUMENT, "need --host or --join");
}

TEST(options_that_no_flag_names_keep_their_values) {
    rtk_options options = {.history_mib = 16, .record = "last.rtk", .threads = 1};
    OK(parse(&options, &(rtk_usage){0}, "--threads 2"));
    assert_true(options.history_mib == 16 && options.threads == 2 && !options.has_seed);
    assert_string_equal(options.record, "last.rtk");
}

TEST(a_games_flag_hides_the_common_one_of_its_name) {
    const char *slot = NULL;
    const rtk_flag flags[] = {{"load", .text = &slot}, {"load", .text = &slot}};
    rtk_options options = {0};
    OK(parse(&options, &(rtk_usage){.flags = flags, .flag_count = 1}, "--load 2"));
    assert_string_equal(slot, "2");
    assert_null(options.load);
    FAILS(parse(&options, &(rtk_usage){.flags = flags, .flag_count = 2}, ""), RTK_ERROR_ARGUMENT,
          "two flags named --load");
}

TEST(a_real_flag_takes_a_finite_number_in_its_range) {
    double share = 0.5, any = 0;
    rtk_flag flags[] = {{"share", .real = &share, .real_low = 0.25, .real_high = 1}, {"any", .real = &any}};
    const rtk_usage usage = {.flags = flags, .flag_count = COUNT(flags)};
    rtk_options options = {0};
    OK(parse(&options, &usage, "--any -1.5e300"));
    assert_true(any == -1.5e300 && share == 0.5);
    OK(parse(&options, &usage, "--share 1 --share=0.25 --any 0.593"));
    assert_true(share == 0.25 && any == 0.593);

    FAILS(parse(&options, &usage, "--share 0.24"), RTK_ERROR_ARGUMENT,
          "--share takes a number from 0.25 to 1");
    FAILS(parse(&options, &usage, "--share 1.01"), RTK_ERROR_ARGUMENT, "from 0.25 to 1");
    const char *const bad[] = {"--any nan", "--any inf", "--any 1e999", "--any 0,5", "--any half"};
    for (size_t i = 0; i < COUNT(bad); i++)
        FAILS(parse(&options, &usage, bad[i]), RTK_ERROR_ARGUMENT, "--any takes a finite number");
    assert_true(share == 0.25 && any == 0.593);

    flags[1].high = 1;
    FAILS(parse(&options, &usage, ""), RTK_ERROR_ARGUMENT, "its range is real_low and real_high");
}

RUN_TESTS(CASE(a_real_flag_takes_a_finite_number_in_its_range),
          CASE(a_delay_of_zero_is_fixed_and_the_settings_of_a_match_need_one),
          CASE(each_flag_sets_the_option_of_its_name), CASE(options_that_no_flag_names_keep_their_values),
          CASE(a_games_flag_hides_the_common_one_of_its_name))
