/* Telling whether a file was written by the very code that is running, so that its keyframes can be trusted.
 *
 * Rules can reach any code in the process through a pointer, so the identity covers every loaded module
 * (the executable or a shared library), but for those that the system brings in on its own account. A window
 * loads such drivers and a headless run does not, though the game is the same. */
#ifndef RETICK_SRC_CODE_IDENTITY_H
#define RETICK_SRC_CODE_IDENTITY_H

#include <retick/sim.h>

/* A hash of the code behind the simulation and of a world's settings, or 0 where that cannot be known. */
uint64_t rtk_code_identity(const rtk_sim *sim);

#endif
