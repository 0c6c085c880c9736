/* What a back end asks of an SDL window, whatever draws in it. */
#include "sdl/window.h"

float rtk_sdl_pixels_per_point(SDL_Window *window, float pixel_width) {
    int point_width = 0;
    if (window) SDL_GetWindowSize(window, &point_width, NULL);
    return point_width ? pixel_width / (float)point_width : 1;
}

rtk_view rtk_sdl_view_of_size(SDL_Window *window, int width, int height) {
#if RTK_SDL == 3
    const float density = window ? SDL_GetWindowDisplayScale(window) : 1;
#else
    const float density = rtk_sdl_pixels_per_point(window, (float)width);
#endif
    return (rtk_view){.size = {(float)width, (float)height}, .density = rtk_maxf(1, density)};
}

rtk_view rtk_sdl_window_view(SDL_Window *window) {
    int width = 0, height = 0;
#if RTK_SDL == 3
    SDL_GetWindowSizeInPixels(window, &width, &height);
#else
    SDL_GL_GetDrawableSize(window, &width, &height);
#endif
    return rtk_sdl_view_of_size(window, width, height);
}

void rtk_sdl_want_text(SDL_Window *window, bool is_wanted) {
#if RTK_SDL == 3
    if (SDL_TextInputActive(window) != is_wanted)
        (is_wanted ? SDL_StartTextInput : SDL_StopTextInput)(window);
#else
    (void)window;
    if ((bool)SDL_IsTextInputActive() != is_wanted) (is_wanted ? SDL_StartTextInput : SDL_StopTextInput)();
#endif
}

void (*rtk_sdl_gl_function(const char *name))(void) {
#if RTK_SDL == 3
    return SDL_GL_GetProcAddress(name);
#else
    /* ISO C has no cast from a pointer to data to a pointer to a function. */
    const union {
        void *address;
        void (*function)(void);
    } found = {SDL_GL_GetProcAddress(name)};
    return found.function;
#endif
}
