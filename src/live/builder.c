#include "live/builder.h"

#include "base/cpu_quota.h"

#include <libgen.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Planning. */

static rtk_build_step *add_step(rtk_builder *builder, const char *folder) {
    const size_t index = builder->steps.count;
    rtk_need_memory(rtk_array_reserve(&(rtk_allocator){0}, &builder->steps, index + 1));
    builder->steps.items[builder->steps.count++] =
        (rtk_build_step){.log = rtk_text_format("%s/%zu.log", folder, index),
                         .rule = rtk_text_format("%s/%zu.d", folder, index),
                         .is_stale = true};
    return &builder->steps.items[index];
}

static void plan_compiling(rtk_builder *builder, const char *folder) {
    const rtk_live_recipe *recipe = builder->recipe;
    rtk_words *link = &builder->link.command;
    builder->library = rtk_text_format("%s/built.so", folder);
    builder->link.log = rtk_text_format("%s/link.log", folder);
    rtk_words_add_all(link, recipe->compiler);
    /* As in a program, the game's own names come before those of other libraries. */
    rtk_words_add_all(link, RTK_WORDS("-shared", "-Wl,-Bsymbolic", "-o", builder->library));

    for (const char *const *source = recipe->sources; *source; source++) {
        char *object = rtk_text_format("%s/%zu.o", folder, builder->steps.count);
        rtk_build_step *step = add_step(builder, folder);
        step->source = *source;
        rtk_words_add_all(&step->command, recipe->compiler);
        rtk_words_add_all(&step->command, recipe->compile_flags);
        rtk_words_add_all(&step->command,
                          RTK_WORDS("-fPIC", "-fno-semantic-interposition", "-pipe", "-MMD", "-MT", "object",
                                    "-MF", step->rule, "-c", *source, "-o", object));
        rtk_words_add(link, object);
        free(object);
    }
    rtk_words_add_all(link, recipe->link_flags);
}

void rtk_builder_init(rtk_builder *builder, const rtk_live_recipe *recipe, const char *folder) {
    *builder = (rtk_builder){.recipe = recipe};
    if (recipe->command) {
        builder->library = rtk_text_format("%s", recipe->library);
        rtk_words_add_all(&add_step(builder, folder)->command, recipe->command);
    } else {
        plan_compiling(builder, folder);
    }
}

static void free_step(rtk_build_step *step) {
    /* Asked in this way, a compiler removes its temporary files. */
    rtk_process_end(&step->process, SIGTERM, RTK_SECOND);
    rtk_words_free(&step->command);
    rtk_watch_clear(&step->inputs);
    free(step->log);
    free(step->rule);
}

void rtk_builder_free(rtk_builder *builder) {
    for (size_t i = 0; i < builder->steps.count; i++) free_step(&builder->steps.items[i]);
    rtk_array_free(&(rtk_allocator){0}, &builder->steps);
    free_step(&builder->link);
    free(builder->library);
}

/* Watching. */

static void watch_project(rtk_watch *inputs, const char *const *watched) {
    rtk_watch_clear(inputs);
    for (; *watched; watched++) {
        struct stat status;
        if (stat(*watched, &status) == 0 && S_ISDIR(status.st_mode))
            rtk_watch_add_sources(inputs, *watched);
        else
            rtk_watch_add(inputs, *watched);
    }
}

/* A compiler that misses a header writes no rule. The earlier headers then stay watched, and so does the
 * source's folder, in which the missing one is likely to appear. */
static void watch_source(rtk_build_step *step) {
    char *rule = rtk_file_text(step->rule), *copy = rtk_text_format("%s", step->source);
    if (*rule)
        rtk_watch_clear(&step->inputs);
    else
        rtk_watch_add(&step->inputs, dirname(copy));
    rtk_watch_add(&step->inputs, step->source);
    rtk_watch_add_prerequisites(&step->inputs, rule);
    unlink(step->rule);
    free(rule);
    free(copy);
}

bool rtk_builder_notice_saves(rtk_builder *builder) {
    bool has_noticed = false;
    for (size_t i = 0; i < builder->steps.count; i++) {
        rtk_build_step *step = &builder->steps.items[i];
        if (rtk_watch_has_changed(&step->inputs)) has_noticed = step->is_stale = true;
    }
    return has_noticed;
}

/* Building. */

/* Quotes the first line that names an error, without the folders of its file. */
static void fail_with_first_error(const char *messages, rtk_error *error) {
    static const char *const signs[] = {"error:", "undefined reference", "multiple definition", "cannot find",
                                        "Error"};
    const char *found = NULL;
    for (size_t i = 0; i < RTK_COUNT(signs); i++) {
        const char *sign = strstr(messages, signs[i]);
        if (sign && (!found || sign < found)) found = sign;
    }

    const char *line = found ? found : messages;
    while (line > messages && line[-1] != '\n' && line[-1] != '/') line--;
    rtk_fail(error, RTK_ERROR_DATA, "%.*s", (int)strcspn(line, "\n"), line);
}

/* A build tool also counts its steps, as in "[2/7]" or "[ 50%]", which is only noise. */
static void print_messages(const char *messages) {
    for (const char *line = messages; *line;) {
        const size_t length = strcspn(line, "\n");
        if (*line != '[') fprintf(stderr, "%.*s\n", (int)length, line);
        line += length + (line[length] != '\0');
    }
}

/* Only the first failure is kept in `error`. */
static void conclude(const rtk_builder *builder, rtk_build_step *step, rtk_error *error) {
    char *messages = rtk_file_text(step->log);
    step->is_stale = step->process.status != 0;
    if (step->is_stale && error->status == RTK_OK)
        fail_with_first_error(*messages ? messages : "the compiler failed, and gave no reason", error);
    if (step->is_stale || !builder->recipe->command || strstr(messages, "warning:")) print_messages(messages);
    free(messages);

    if (step->source) watch_source(step);
    if (builder->recipe->command) watch_project(&step->inputs, builder->recipe->watched);
}

/* After a failure it starts no more, since a broken header would repeat its errors for every source. */
static bool run_steps(const rtk_builder *builder, rtk_build_step *steps, size_t count,
                      rtk_interruption *interruption, rtk_error *error) {
    const uint32_t cores = rtk_default_threads();
    uint32_t running = 0;
    for (size_t next = 0;;) {
        for (; next < count && running < cores && error->status == RTK_OK; next++) {
            rtk_build_step *step = &steps[next];
            if (!step->is_stale) continue;
            rtk_watch_begin(&step->inputs);
            running += rtk_process_spawn(&step->process, step->command.items, step->log, error);
        }
        if (!running) return error->status == RTK_OK;
        if (!rtk_process_wait(RTK_SECOND, interruption))
            return rtk_fail(error, RTK_ERROR_SYSTEM, "interrupted");

        for (rtk_build_step *step = steps; step < steps + next; step++) {
            if (!step->process.id || rtk_process_is_running(&step->process)) continue;
            conclude(builder, step, error);
            running--;
        }
    }
}

bool rtk_builder_build(rtk_builder *builder, rtk_interruption *interruption, rtk_error *error) {
    *error = (rtk_error){.status = RTK_OK};
    builder->link.is_stale = builder->link.command.count != 0;
    return run_steps(builder, builder->steps.items, builder->steps.count, interruption, error) &&
           run_steps(builder, &builder->link, 1, interruption, error);
}
