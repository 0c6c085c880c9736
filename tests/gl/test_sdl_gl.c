/* A game that has SDL for its window, and draws with OpenGL. Built for SDL2 and for SDL3. It needs a display.
 */
#include "support.h"

#include <retick/gl.h>

#include "sdl/compat.h"

#define STB_IMAGE_STATIC
#define STB_IMAGE_IMPLEMENTATION
#define STBI_ONLY_PNG
#include <stb_image.h>

static SDL_Window *open_window(void) {
    SDL_SetHintWithPriority(RTK_SDL == 3 ? "SDL_VIDEO_DRIVER" : "SDL_VIDEODRIVER", "x11", SDL_HINT_OVERRIDE);
    assert_true(RTK_SDL_OK(SDL_Init(SDL_INIT_VIDEO)));
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, SDL_GL_CONTEXT_PROFILE_CORE);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 3);
#if RTK_SDL == 3
    SDL_Window *window = SDL_CreateWindow("test", 64, 48, SDL_WINDOW_OPENGL);
#else
    SDL_Window *window = SDL_CreateWindow("test", 0, 0, 64, 48, SDL_WINDOW_OPENGL);
#endif
    assert_true(window && SDL_GL_CreateContext(window));
    return window;
}

TEST(the_opengl_painter_fills_an_sdl_window) {
    const char *path = RTK_SDL == 2 ? "sdl2_gl.png" : "sdl3_gl.png";
    const rtk_vec2 size = rtk_sdl_window_view(open_window()).size;
    const rtk_vertex green[] = {{.position = {0, 0}, .color = {0, 255, 0, 255}},
                                {.position = {200, 0}, .color = {0, 255, 0, 255}},
                                {.position = {0, 200}, .color = {0, 255, 0, 255}}};
    rtk_gl_painter *painter;
    OK(rtk_gl_painter_create(&(rtk_gl_desc){.get_function = rtk_sdl_gl_function}, &painter, &error));
    rtk_gl_painter_draw(painter, &(rtk_mesh){.batches = &(rtk_batch){green, 3, false}, .batch_count = 1},
                        size);
    OK(rtk_gl_painter_save(painter, path, size, &error));
    rtk_gl_painter_destroy(painter);
    SDL_Quit();

    int width, height, channels;
    uint8_t(*pixels)[64][3] = (void *)stbi_load(path, &width, &height, &channels, 3);
    assert_true(pixels && width == 64 && height == 48);
    assert_memory_equal(pixels[47][63], "\0\xff\0", 3);
    stbi_image_free(pixels);
    assert_int_equal(remove(path), 0);
}

RUN_TESTS(CASE(the_opengl_painter_fills_an_sdl_window))
