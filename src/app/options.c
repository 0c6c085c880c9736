#include "app/options.h"

#include <retick/session.h>

#include "base/support.h"
#include "state/number.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_ALL_FLAGS = RTK_MAX_FLAGS + 32 };

static size_t list_common_flags(rtk_options *options, rtk_flag *flags) {
    const rtk_flag common[] = {
        {"headless", "run with no window, as fast as possible", .on = &options->headless},
        {"ticks", "stop after tick N, and print the state's hash", .number = &options->ticks,
         .high = INT64_MAX},
        {"seek", "after --ticks, or on opening a replay, travel to tick N", .number = &options->seek,
         .high = INT64_MAX},
        {"threads", "default: all usable cores", .number = &options->threads, .low = 1,
         .high = RTK_MAX_THREADS},
        {"seed", "default: random in a window, 1 when headless", .text = &options->seed_text},
        {"history-mib", "memory for checkpoints; default 256", .number = &options->history_mib, .low = 1,
         .high = (int64_t)(SIZE_MAX >> 21)},
        {"autoplay", "let the game's own bot play", .on = &options->autoplay},
        {"screenshot", "save the last frame as a PNG file", .text = &options->screenshot},
        {"record", "write a recording to this file", .text = &options->record},
        {"force", "let --record and --screenshot replace a file", .on = &options->force},
        {"replay", "play this recording", .text = &options->replay},
        {"verify", "with --replay: simulate it all, and compare every stored hash", .on = &options->verify},
        {"check", "run each tick twice, to find what is not deterministic", .on = &options->check},
        {"find", "stop at the first tick where this holds, as in 'Ball.position.x > 80'",
         .text = &options->find},
        {"find-last", "at the end, travel to the last tick where this holds", .text = &options->find_last},
        {"inspect", "start with the debugger open", .on = &options->inspect},
        {"host", "host a match at [ADDRESS:]PORT; the default address is 127.0.0.1", .text = &options->host},
        {"join", "join the match at ADDRESS:PORT", .text = &options->join},
        {"key", "the match's key. A host that others can reach makes one if need be", .text = &options->key},
        {"key-file", "read the key from this file, to keep it out of the process list",
         .text = &options->key_file},
        {"players", "the host's: seats; default: all that the game has", .number = &options->players,
         .low = 2, .high = RTK_MAX_PLAYERS},
        {"wait-for", "the host's: players to start with; default 2", .number = &options->wait_for, .low = 1,
         .high = RTK_MAX_PLAYERS},
        {"spectate", "host or join with no player", .on = &options->spectate},
        {"delay", "ticks before this player's input applies", .number = &options->delay,
         .high = RTK_MAX_INPUT_DELAY},
        {"lag", "delay what this peer sends, in milliseconds", .number = &options->lag, .high = 2000},
        {"loss", "lose this percentage of what it sends", .number = &options->loss, .high = 90},
        {"help", "print this and exit", .on = &options->help}};
    memcpy(flags, common, sizeof common);
    return RTK_COUNT(common);
}

static void print_help(const rtk_usage *usage, const rtk_flag *flags, size_t count) {
    printf("Usage: %s [FLAGS]\n\n", usage->name);
    if (usage->about) printf("%s\n\n", usage->about);
    for (const rtk_flag *flag = flags; flag < flags + count; flag++) {
        const int width = printf("  --%s%s", flag->name, flag->number ? " N" : flag->text ? " TEXT" : "");
        printf("%*s%s\n", RTK_MAX(24 - width, 2), "", flag->help ? flag->help : "");
    }
}

static bool set_flag(const rtk_flag *flag, const char *value, rtk_error *error) {
    if (flag->on) *flag->on = true;
    if (flag->text && !*value) return rtk_fail(error, RTK_ERROR_ARGUMENT, "--%s needs a value", flag->name);
    if (flag->text) *flag->text = value;
    if (!flag->number) return true;
    const bool is_any = !flag->low && !flag->high;
    const int64_t low = is_any ? INT64_MIN : flag->low, high = is_any ? INT64_MAX : flag->high;
    if (!rtk_integer_parse(value, low, high, flag->number))
        return rtk_fail(error, RTK_ERROR_ARGUMENT,
                        "--%s takes a whole number from %" PRId64 " to %" PRId64 ", not \"%s\"", flag->name,
                        low, high, value);
    return true;
}

static bool check_flags(const rtk_flag *flags, size_t count, rtk_error *error) {
    for (size_t i = 0; i < count; i++) {
        if (!flags[i].name || !!flags[i].on + !!flags[i].number + !!flags[i].text != 1)
            return rtk_fail(error, RTK_ERROR_ARGUMENT, "a flag needs a name, and one of on, number and text");
        for (size_t j = 0; j < i; j++)
            if (strcmp(flags[i].name, flags[j].name) == 0)
                return rtk_fail(error, RTK_ERROR_ARGUMENT, "there are two flags named --%s", flags[i].name);
    }
    return true;
}

static bool looks_like_a_flag(const char *argument) { return strncmp(argument, "--", 2) == 0; }

/* The flag that "--name" or "--name=value" names, or NULL. */
static const rtk_flag *find_flag(const rtk_flag *flags, size_t count, const char *argument) {
    if (!looks_like_a_flag(argument)) return NULL;
    const char *name = argument + 2;
    const size_t length = strcspn(name, "=");
    for (const rtk_flag *flag = flags; flag < flags + count; flag++)
        if (strlen(flag->name) == length && strncmp(flag->name, name, length) == 0) return flag;
    return NULL;
}

static bool read_flags(const rtk_flag *flags, size_t count, int argc, char **argv, rtk_error *error) {
    for (int i = 1; i < argc; i++) {
        const rtk_flag *flag = find_flag(flags, count, argv[i]);
        if (!flag)
            return rtk_fail(error, RTK_ERROR_ARGUMENT,
                            *argv[i] == '-' ? "there is no flag %s; try --help"
                                            : "\"%s\" is not a flag; try --help",
                            argv[i]);

        const char *equals = strchr(argv[i], '='), *value = equals ? equals + 1 : NULL;
        if (flag->on && value) return rtk_fail(error, RTK_ERROR_ARGUMENT, "--%s takes no value", flag->name);
        if (!flag->on && !value) {
            if (++i == argc) return rtk_fail(error, RTK_ERROR_ARGUMENT, "--%s needs a value", flag->name);
            value = argv[i];
            if (looks_like_a_flag(value))
                return rtk_fail(
                    error, RTK_ERROR_ARGUMENT,
                    "--%s needs a value, and %s looks like a flag. If it is the value, write --%s=%s",
                    flag->name, value, flag->name, value);
        }
        if (!set_flag(flag, value, error)) return false;
    }
    return true;
}

static bool check_match(const rtk_options *options, rtk_error *error) {
    if (!options->host && !options->join)
        return !(options->key || options->key_file || options->players || options->wait_for ||
                 options->spectate || options->delay || options->lag || options->loss) ||
               rtk_fail(error, RTK_ERROR_ARGUMENT,
                        "--key, --key-file, --players, --wait-for, --spectate, --delay, --lag and --loss "
                        "need --host or "
                        "--join");
    if (!!options->host + !!options->join + !!options->replay > 1)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "use only one of --host, --join and --replay");
    if (options->key && options->key_file)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "use only one of --key and --key-file");
    return (options->ticks && !options->find) ||
           rtk_fail(error, RTK_ERROR_ARGUMENT,
                    "a match cannot have --ticks 0 or --find; search its recording");
}

static bool check_combination(const rtk_options *options, rtk_error *error) {
    if (!check_match(options, error)) return false;
    if (!!options->find + !!options->find_last + (options->seek != RTK_UNSET) > 1)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "use only one of --find, --find-last and --seek");
    if (options->verify && !options->replay)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "--verify needs --replay");
    if (options->seek != RTK_UNSET && options->ticks == RTK_UNSET && !options->replay)
        return rtk_fail(error, RTK_ERROR_ARGUMENT,
                        "--seek needs --ticks or --replay, to have a past to travel in");
    if (options->ticks != RTK_UNSET && options->seek > options->ticks)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "--seek %" PRId64 " is past the last tick, %" PRId64,
                        options->seek, options->ticks);
    return true;
}

bool rtk_options_parse(rtk_options *options, const rtk_usage *usage, int argc, char **argv,
                       rtk_error *error) {
    *options = (rtk_options){.ticks = RTK_UNSET, .seek = RTK_UNSET};
    if (usage->flag_count > RTK_MAX_FLAGS)
        return rtk_fail(error, RTK_ERROR_LIMIT, "a game cannot have more than %d flags", RTK_MAX_FLAGS);
    rtk_flag flags[MAX_ALL_FLAGS];
    rtk_copy(flags, usage->flags, usage->flag_count * sizeof(rtk_flag));
    const size_t count = usage->flag_count + list_common_flags(options, flags + usage->flag_count);
    if (!check_flags(flags, count, error) || !read_flags(flags, count, argc, argv, error)) return false;
    if (options->seed_text && !rtk_unsigned_parse(options->seed_text, &options->seed))
        return rtk_fail(error, RTK_ERROR_ARGUMENT,
                        "--seed takes a whole number from 0 to %" PRIu64 ", not \"%s\"", UINT64_MAX,
                        options->seed_text);
    options->headless |= options->verify;
    if (options->help) print_help(usage, flags, count);
    return options->help || check_combination(options, error);
}

bool rtk_split_arguments(char *text, int *argc, char **argv, int capacity, rtk_error *error) {
    *argc = 1;
    for (char *in = text;;) {
        while (isspace((unsigned char)*in)) in++;
        if (!*in) return true;
        if (*argc == capacity)
            return rtk_fail(error, RTK_ERROR_LIMIT, "there are more than %d arguments", capacity - 1);
        char *out = argv[(*argc)++] = in, quote = 0;
        for (; *in && (quote || !isspace((unsigned char)*in)); in++) {
            if (quote ? *in == quote : *in == '"' || *in == '\'')
                quote = (char)(quote ? 0 : *in);
            else
                *out++ = *in;
        }
        if (quote) return rtk_fail(error, RTK_ERROR_ARGUMENT, "a %c has no partner", quote);
        in += *in != 0;
        *out = 0;
    }
}
