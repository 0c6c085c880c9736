/** @file
 * The debugger's triangles on OpenGL 3.3 core, OpenGL ES 3.0, and later versions of both.
 *
 * 1. With your context current, call rtk_gl_painter_create() with the window library's function for finding
 *    OpenGL's. So this needs no loader and no OpenGL header, and links no OpenGL library.
 * 2. In each frame draw the game, then call rtk_gl_painter_draw(), and then swap.
 * 3. Call rtk_gl_painter_destroy() before the context goes.
 *
 * Every call needs that context to be current. Each leaves the context's state as it found it, and does not
 * call glGetError(). Link `retick::gl`.
 */
#ifndef RETICK_GL_H
#define RETICK_GL_H

#include <retick/canvas.h>

RTK_BEGIN_

typedef struct rtk_gl_painter rtk_gl_painter;

/** Any function of OpenGL, before it is cast to its own type. */
typedef void (*rtk_gl_function)(void);

typedef struct {
    /** Such as glfwGetProcAddress, eglGetProcAddress or rtk_sdl_gl_function. It must also find the functions
     * of OpenGL 1.1, which wglGetProcAddress alone does not. */
    rtk_gl_function (*get_function)(const char *name);
    rtk_allocator allocator;
} rtk_gl_desc;

/** Fails if no context is current, if its version is too old, or if memory runs out. */
RTK_API bool rtk_gl_painter_create(const rtk_gl_desc *desc, rtk_gl_painter **painter, rtk_error *error);
/** NULL is fine. */
RTK_API void rtk_gl_painter_destroy(rtk_gl_painter *painter);

/** Blends the mesh over the framebuffer that is bound for drawing, which is `size` pixels large. */
RTK_API void rtk_gl_painter_draw(rtk_gl_painter *painter, const rtk_mesh *mesh, rtk_vec2 size);

/** Before the swap: writes that framebuffer as a PNG file, replacing any that is there. If that fails, the
 * file is as it was. It refuses a multisampled framebuffer other than the window's. */
RTK_API bool rtk_gl_painter_save(rtk_gl_painter *painter, const char *path, rtk_vec2 size, rtk_error *error);

RTK_END_
#endif
