/* The checker's probe, which works inside the tick of a world. */
#ifndef RETICK_SRC_CHECKER_WORLD_H
#define RETICK_SRC_CHECKER_WORLD_H

#include "inspect/checker_state.h"

/* Makes `probe` and what it needs. Call rtk_checker_free_probe() even if this fails. */
bool rtk_checker_init_probe(rtk_checker *checker, rtk_error *error);
/* A checker that has no probe is fine. */
void rtk_checker_free_probe(rtk_checker *checker);

#endif
