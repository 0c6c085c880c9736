#ifndef RETICK_TESTS_EDITION_H
#define RETICK_TESTS_EDITION_H

#include "support.h"

/* From this tick on, the third ship sails differently. */
extern int64_t rule_changes_at;

rtk_world *edition1(void);
rtk_world *edition2(void);
rtk_world *edition3(void);
void play_first_edition(rtk_timeline *timeline);

#endif
