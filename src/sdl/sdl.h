/* What the runner's window and tml_loop share. Built once for SDL2 and once for SDL3. */
#ifndef RETICK_SRC_SDL_H
#define RETICK_SRC_SDL_H

#include <retick/sdl.h>

#include "base/support.h"

#if RTK_SDL == 3
#define RTK_SDL_OK(call) (call)
#else
#define RTK_SDL_OK(call) ((call) == 0)
#define SDL_GetRenderWindow SDL_RenderGetWindow
#define SDL_GetRenderOutputSize SDL_GetRendererOutputSize
#endif

/* Always false. `what` completes "cannot ...". */
static inline bool rtk_sdl_fail(rtk_error *error, const char *what) {
    rtk_fail(error, RTK_ERROR_SYSTEM, "cannot %s: %s", what, SDL_GetError());
    return false;
}

/* With no display SDL picks a driver that shows nothing, and a game would seem to hang. */
static inline bool rtk_sdl_check_display(rtk_error *error) {
    const char *driver = SDL_GetCurrentVideoDriver(),
               *asked = SDL_GetHint(RTK_SDL == 3 ? "SDL_VIDEO_DRIVER" : "SDL_VIDEODRIVER");
    return !driver || (asked && *asked) ||
           (strcmp(driver, "offscreen") != 0 && strcmp(driver, "dummy") != 0) ||
           rtk_fail(error, RTK_ERROR_SYSTEM, "there is no display; use --headless to run without one");
}

typedef struct {
    SDL_Renderer *renderer;
    rtk_allocator allocator;
    SDL_Texture *atlas;
    uint64_t atlas_revision;
    rtk_bytes scratch;
} rtk_painter;

/* The painter turns the pointer into pixels, and learns of lost textures. It need have no renderer. */
rtk_input rtk_sdl_translate(const SDL_Event *event, rtk_painter *painter);
/* As in rtk_platform. */
uint32_t rtk_sdl_key_character(rtk_key key);

/* Also after the render device was reset, so that the next drawing makes its texture again. */
void rtk_painter_free(rtk_painter *painter);
/* Of the window, in pixels. */
rtk_vec2 rtk_painter_output_size(const rtk_painter *painter);
/* Without its frame time. */
rtk_surface rtk_painter_surface(const rtk_painter *painter);

/* These work on the whole window, in pixels, and leave the renderer's state as they found it. */
void rtk_painter_clear(rtk_painter *painter, rtk_color color);
bool rtk_painter_draw(rtk_painter *painter, const rtk_mesh *mesh, rtk_error *error);
bool rtk_painter_save(rtk_painter *painter, const char *path, rtk_error *error);

typedef struct {
#if RTK_SDL == 3
    SDL_AudioStream *device;
#else
    SDL_AudioDeviceID device;
#endif
} rtk_speaker;

/* Does nothing if it is open. */
bool rtk_speaker_open(rtk_speaker *speaker, rtk_error *error);
/* Takes pairs of samples, and gives how many are waiting. */
size_t rtk_speaker_queue(const rtk_speaker *speaker, const float *samples, size_t count);
void rtk_speaker_close(const rtk_speaker *speaker);

typedef struct {
    void *device; /* NULL if the number is free */
    rtk_vec2 sticks[RTK_STICK_COUNT];
    bool triggers[2];
} rtk_sdl_pad;

typedef struct {
    bool is_open;
    rtk_sdl_pad pads[RTK_MAX_PADS];
} rtk_pads;

/* If SDL cannot do gamepads here, there are simply none. */
void rtk_pads_open(rtk_pads *pads);
void rtk_pads_close(const rtk_pads *pads);
/* Replaces `input` if the event is a gamepad's. */
void rtk_pads_translate(rtk_pads *pads, const SDL_Event *event, rtk_input *input);

/* `pixels` has three bytes each. */
bool rtk_write_png(const char *path, const uint8_t *pixels, int width, int height, rtk_error *error);

#endif
