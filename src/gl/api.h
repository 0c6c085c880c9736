/* The part of OpenGL that the painter uses, declared here so that building Retick needs no OpenGL header. The
 * names and values are those of Khronos's registry. Functions are found as the program runs, and kept in a
 * table. */
#ifndef RETICK_SRC_GL_API_H
#define RETICK_SRC_GL_API_H

#include <retick/gl.h>

typedef unsigned int GLenum, GLuint;
typedef int GLint, GLsizei;
typedef unsigned char GLboolean, GLubyte;
typedef char GLchar;
typedef float GLfloat;
typedef ptrdiff_t GLsizeiptr;

enum {
    GL_ACTIVE_TEXTURE = 0x84e0,
    GL_ARRAY_BUFFER = 0x8892,
    GL_ARRAY_BUFFER_BINDING = 0x8894,
    GL_BLEND = 0x0be2,
    GL_BLEND_DST_ALPHA = 0x80ca,
    GL_BLEND_DST_RGB = 0x80c8,
    GL_BLEND_EQUATION_ALPHA = 0x883d,
    GL_BLEND_EQUATION_RGB = 0x8009,
    GL_BLEND_SRC_ALPHA = 0x80cb,
    GL_BLEND_SRC_RGB = 0x80c9,
    GL_CLAMP_TO_EDGE = 0x812f,
    GL_CLIP_DISTANCE0 = 0x3000,
    GL_COLOR_LOGIC_OP = 0x0bf2,
    GL_COLOR_WRITEMASK = 0x0c23,
    GL_CULL_FACE = 0x0b44,
    GL_CURRENT_PROGRAM = 0x8b8d,
    GL_DEPTH_TEST = 0x0b71,
    GL_DRAW_FRAMEBUFFER_BINDING = 0x8ca6,
    GL_FILL = 0x1b02,
    GL_FLOAT = 0x1406,
    GL_FRAGMENT_SHADER = 0x8b30,
    GL_FRAMEBUFFER_SRGB = 0x8db9,
    GL_FRONT_AND_BACK = 0x0408,
    GL_FUNC_ADD = 0x8006,
    GL_LINEAR = 0x2601,
    GL_LINK_STATUS = 0x8b82,
    GL_ONE = 1,
    GL_ONE_MINUS_SRC_ALPHA = 0x0303,
    GL_PACK_ALIGNMENT = 0x0d05,
    GL_PACK_ROW_LENGTH = 0x0d02,
    GL_PACK_SKIP_PIXELS = 0x0d04,
    GL_PACK_SKIP_ROWS = 0x0d03,
    GL_PIXEL_PACK_BUFFER = 0x88eb,
    GL_PIXEL_PACK_BUFFER_BINDING = 0x88ed,
    GL_PIXEL_UNPACK_BUFFER = 0x88ec,
    GL_PIXEL_UNPACK_BUFFER_BINDING = 0x88ef,
    GL_POLYGON_MODE = 0x0b40,
    GL_POLYGON_SMOOTH = 0x0b41,
    GL_R8 = 0x8229,
    GL_RASTERIZER_DISCARD = 0x8c89,
    GL_READ_FRAMEBUFFER = 0x8ca8,
    GL_READ_FRAMEBUFFER_BINDING = 0x8caa,
    GL_RED = 0x1903,
    GL_RGBA = 0x1908,
    GL_SAMPLE_ALPHA_TO_COVERAGE = 0x809e,
    GL_SAMPLE_BUFFERS = 0x80a8,
    GL_SAMPLE_COVERAGE = 0x80a0,
    GL_SAMPLE_MASK = 0x8e51,
    GL_SAMPLER_BINDING = 0x8919,
    GL_SCISSOR_TEST = 0x0c11,
    GL_SRC_ALPHA = 0x0302,
    GL_STENCIL_TEST = 0x0b90,
    GL_STREAM_DRAW = 0x88e0,
    GL_TEXTURE0 = 0x84c0,
    GL_TEXTURE_2D = 0x0de1,
    GL_TEXTURE_BINDING_2D = 0x8069,
    GL_TEXTURE_MAG_FILTER = 0x2800,
    GL_TEXTURE_MIN_FILTER = 0x2801,
    GL_TEXTURE_WRAP_S = 0x2802,
    GL_TEXTURE_WRAP_T = 0x2803,
    GL_TRIANGLES = 0x0004,
    GL_UNPACK_ALIGNMENT = 0x0cf5,
    GL_UNPACK_ROW_LENGTH = 0x0cf2,
    GL_UNPACK_SKIP_PIXELS = 0x0cf4,
    GL_UNPACK_SKIP_ROWS = 0x0cf3,
    GL_UNSIGNED_BYTE = 0x1401,
    GL_VERSION = 0x1f02,
    GL_VERTEX_ARRAY_BINDING = 0x85b5,
    GL_VERTEX_SHADER = 0x8b31,
    GL_VIEWPORT = 0x0ba2
};

/* clang-format off */
#define RTK_GL_COMMON_FUNCTIONS(X) \
    X(void, ActiveTexture, (GLenum)) \
    X(void, AttachShader, (GLuint, GLuint)) \
    X(void, BindBuffer, (GLenum, GLuint)) \
    X(void, BindFramebuffer, (GLenum, GLuint)) \
    X(void, BindSampler, (GLuint, GLuint)) \
    X(void, BindTexture, (GLenum, GLuint)) \
    X(void, BindVertexArray, (GLuint)) \
    X(void, BlendEquationSeparate, (GLenum, GLenum)) \
    X(void, BlendFuncSeparate, (GLenum, GLenum, GLenum, GLenum)) \
    X(void, BufferData, (GLenum, GLsizeiptr, const void *, GLenum)) \
    X(void, ColorMask, (GLboolean, GLboolean, GLboolean, GLboolean)) \
    X(void, CompileShader, (GLuint)) \
    X(GLuint, CreateProgram, (void)) \
    X(GLuint, CreateShader, (GLenum)) \
    X(void, DeleteBuffers, (GLsizei, const GLuint *)) \
    X(void, DeleteProgram, (GLuint)) \
    X(void, DeleteShader, (GLuint)) \
    X(void, DeleteTextures, (GLsizei, const GLuint *)) \
    X(void, DeleteVertexArrays, (GLsizei, const GLuint *)) \
    X(void, Disable, (GLenum)) \
    X(void, DrawArrays, (GLenum, GLint, GLsizei)) \
    X(void, Enable, (GLenum)) \
    X(void, EnableVertexAttribArray, (GLuint)) \
    X(void, GenBuffers, (GLsizei, GLuint *)) \
    X(void, GenTextures, (GLsizei, GLuint *)) \
    X(void, GenVertexArrays, (GLsizei, GLuint *)) \
    X(void, GetBooleanv, (GLenum, GLboolean *)) \
    X(void, GetIntegerv, (GLenum, GLint *)) \
    X(void, GetProgramInfoLog, (GLuint, GLsizei, GLsizei *, GLchar *)) \
    X(void, GetProgramiv, (GLuint, GLenum, GLint *)) \
    X(const GLubyte *, GetString, (GLenum)) \
    X(GLint, GetUniformLocation, (GLuint, const GLchar *)) \
    X(GLboolean, IsEnabled, (GLenum)) \
    X(GLboolean, IsProgram, (GLuint)) \
    X(void, LinkProgram, (GLuint)) \
    X(void, PixelStorei, (GLenum, GLint)) \
    X(void, ReadPixels, (GLint, GLint, GLsizei, GLsizei, GLenum, GLenum, void *)) \
    X(void, ShaderSource, (GLuint, GLsizei, const GLchar *const*, const GLint *)) \
    X(void, TexImage2D, (GLenum, GLint, GLint, GLsizei, GLsizei, GLint, GLenum, GLenum, const void *)) \
    X(void, TexParameteri, (GLenum, GLenum, GLint)) \
    X(void, TexSubImage2D, (GLenum, GLint, GLint, GLint, GLsizei, GLsizei, GLenum, GLenum, const void *)) \
    X(void, Uniform1i, (GLint, GLint)) \
    X(void, Uniform2f, (GLint, GLfloat, GLfloat)) \
    X(void, UseProgram, (GLuint)) \
    X(void, VertexAttribPointer, (GLuint, GLint, GLenum, GLboolean, GLsizei, const void *)) \
    X(void, Viewport, (GLint, GLint, GLsizei, GLsizei))

/* OpenGL ES 3.0 lacks these. */
#define RTK_GL_DESKTOP_FUNCTIONS(X) \
    X(void, ColorMaski, (GLuint, GLboolean, GLboolean, GLboolean, GLboolean)) \
    X(void, Disablei, (GLenum, GLuint)) \
    X(void, Enablei, (GLenum, GLuint)) \
    X(void, PolygonMode, (GLenum, GLenum))
/* clang-format on */

#ifdef _WIN32
#define RTK_GL_CALL __stdcall
#else
#define RTK_GL_CALL
#endif

typedef struct {
    bool is_es;
#define RTK_GL_MEMBER(result, name, parameters) \
    result(RTK_GL_CALL *name) parameters; /* NOLINT(bugprone-macro-parentheses) */
    RTK_GL_COMMON_FUNCTIONS(RTK_GL_MEMBER)
    RTK_GL_DESKTOP_FUNCTIONS(RTK_GL_MEMBER)
#undef RTK_GL_MEMBER
} rtk_gl_api;

/* Fails if no context is current, if it is too old, or if a function is missing. */
bool rtk_gl_api_load(rtk_gl_api *gl, rtk_gl_function (*get_function)(const char *name), rtk_error *error);

/* A piece of the context's state that is one name, enumerant or size. */
GLuint rtk_gl_get(const rtk_gl_api *gl, GLenum setting);

#endif
