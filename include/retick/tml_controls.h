/** @file
 * Retick's media controls for a program on `tml.h`. Call these from its callbacks; elsewhere they
 * do nothing.
 */
#ifndef RETICK_TML_CONTROLS_H
#define RETICK_TML_CONTROLS_H

#include <retick/input.h>
#include <tml.h>

RTK_BEGIN_

/** A ready-made `cb_trv`. Besides the usual keys, Esc resumes, and SDL_QUIT quits. */
RTK_API int rtk_tml_travel(SDL_Event *event, int max, int cur, int *ret);

/** Draws the bar; call it in `cb_eff`, just before presenting. It leaves the renderer's state as it
 * was. From then on the controls also get each event that `cb_rec` answers with NONE. The renderer
 * must live until tml_loop() returns. `desc` changes the keys, is read once, and may be NULL. */
RTK_API void rtk_tml_draw_controls(SDL_Renderer *renderer, const rtk_controls_desc *desc);

RTK_END_
#endif
