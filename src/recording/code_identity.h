/* Telling whether a file was written by the very code that is running, so that its keyframes can be trusted.
 */
#ifndef RETICK_SRC_CODE_IDENTITY_H
#define RETICK_SRC_CODE_IDENTITY_H

#include <retick/sim.h>

/* A hash of the code behind the simulation, or 0 where that cannot be known. */
uint64_t rtk_code_identity(const rtk_sim *sim);

#endif
