/* Shows how far a sweep is, and the time left: as a bar on a terminal, and elsewhere as occasional lines. */
#ifndef RETICK_SRC_SWEEP_PROGRESS_H
#define RETICK_SRC_SWEEP_PROGRESS_H

#include <retick/base.h>

#include <stdio.h>

typedef struct {
    FILE *stream; /* NULL shows nothing */
    bool is_terminal, is_drawn;
    uint64_t total, resumed;
    int64_t start_ns, next_ns; /* when it began, and when it is next shown */
} rtk_progress_bar;

/* `resumed` of the `total` runs were finished before, so they say nothing about the speed. Pass `has_rows` if
 * the CSV goes to stdout: where that is a terminal, a bar would get in among the rows, so there is none. */
rtk_progress_bar rtk_progress_begin(FILE *stream, uint64_t total, uint64_t resumed, bool has_rows,
                                    int64_t now_ns);
/* Call it as often as you like. `finished` includes the resumed runs. */
void rtk_progress_show(rtk_progress_bar *progress, uint64_t finished, int64_t now_ns);
/* Takes the bar away, before a message or at the end. The next showing brings it back. */
void rtk_progress_clear(rtk_progress_bar *progress);

#endif
