/* Checks that what a heap's `load` rebuilds plays on as the heap that was saved. */
#ifndef RETICK_SRC_CHECKER_SAVE_H
#define RETICK_SRC_CHECKER_SAVE_H

#include "inspect/checker_state.h"

/* Tries it at a few ticks before the one where the detour began. It does nothing unless there is a `save`. */
bool rtk_checker_try_saves(rtk_checker *checker, rtk_detour *detour, rtk_error *error);

#endif
