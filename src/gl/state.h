/* Borrowing a context from the game. Each part of its state that the painter depends on is read into a
 * struct, set to what the painter needs, and afterwards set back from that struct. */
#ifndef RETICK_SRC_GL_STATE_H
#define RETICK_SRC_GL_STATE_H

#include "gl/api.h"

/* The objects in use. The texture and sampler are those of unit 0. */
typedef struct {
    GLuint program, vertex_array, array_buffer, texture, sampler;
    GLenum active_texture;
} rtk_gl_bindings;

/* Leaves unit 0 active, with no sampler. */
rtk_gl_bindings rtk_gl_bindings_borrow(const rtk_gl_api *gl);
void rtk_gl_bindings_restore(const rtk_gl_api *gl, const rtk_gl_bindings *saved);

/* What decides how a triangle becomes pixels. */
typedef struct {
    uint32_t enabled; /* a bit for each of the capabilities that the painter switches off */
    bool blends;
    GLenum source_color, source_alpha, destination_color, destination_alpha, color_equation, alpha_equation;
    GLboolean color_mask[4];
    GLint viewport[4];
    GLint polygon_mode[2];
} rtk_gl_pipeline;

/* Sets up plain blending of filled triangles over so many pixels, with no test of any kind. */
rtk_gl_pipeline rtk_gl_pipeline_borrow(const rtk_gl_api *gl, GLsizei width, GLsizei height);
void rtk_gl_pipeline_restore(const rtk_gl_api *gl, const rtk_gl_pipeline *saved);

typedef enum { RTK_GL_UPLOAD, RTK_GL_DOWNLOAD } rtk_gl_direction;

enum { RTK_GL_LAYOUT_SETTINGS = 4 };

/* Where pixels come from or go to, and how their rows are laid out. */
typedef struct {
    rtk_gl_direction direction;
    GLuint buffer;
    GLint layout[RTK_GL_LAYOUT_SETTINGS];
} rtk_gl_transfer;

/* Sets up the program's own memory, with no gaps between rows. */
rtk_gl_transfer rtk_gl_transfer_borrow(const rtk_gl_api *gl, rtk_gl_direction direction);
void rtk_gl_transfer_restore(const rtk_gl_api *gl, const rtk_gl_transfer *saved);

#endif
