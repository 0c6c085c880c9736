/* Meshes on OpenGL. One shader program draws every batch from one streamed buffer, and the atlas is a texture
 * with a single channel, which scales the opacity. */
#include <retick/gl.h>

#include "base/support.h"
#include "canvas/png.h"
#include "gl/state.h"

struct rtk_gl_painter {
    rtk_gl_api gl;
    rtk_allocator allocator;

    GLuint program, vertex_array, vertex_buffer, texture;
    GLint size_uniform, is_textured_uniform;

    const uint8_t *atlas; /* with the revision, what the texture holds */
    uint64_t atlas_revision;
};

/* Creating. */

static const char vertex_shader[] = "layout(location = 0) in vec2 position;\n"
                                    "layout(location = 1) in vec2 corner_texel;\n"
                                    "layout(location = 2) in vec4 corner_color;\n"
                                    "uniform vec2 size;\n"
                                    "out vec2 texel;\n"
                                    "out vec4 color;\n"
                                    "void main() {\n"
                                    "    texel = corner_texel;\n"
                                    "    color = corner_color;\n"
                                    "    gl_Position = vec4((position / size - 0.5) * vec2(2, -2), 0, 1);\n"
                                    "}\n";

static const char fragment_shader[] = "in vec2 texel;\n"
                                      "in vec4 color;\n"
                                      "uniform sampler2D atlas;\n"
                                      "uniform bool is_textured;\n"
                                      "out vec4 pixel;\n"
                                      "void main() {\n"
                                      "    pixel = color;\n"
                                      "    if (is_textured) pixel.a *= texture(atlas, texel).r;\n"
                                      "}\n";

static void attach_shader(const rtk_gl_api *gl, GLuint program, GLenum stage, const char *body) {
    const char *source[] = {gl->is_es ? "#version 300 es\nprecision highp float;\n" : "#version 330 core\n",
                            body};
    const GLuint shader = gl->CreateShader(stage);
    gl->ShaderSource(shader, RTK_COUNT(source), source, NULL);
    gl->CompileShader(shader);
    gl->AttachShader(program, shader);
    gl->DeleteShader(shader); /* it lasts as long as the program */
}

static bool make_program(rtk_gl_painter *painter, rtk_error *error) {
    const rtk_gl_api *gl = &painter->gl;
    painter->program = gl->CreateProgram();
    attach_shader(gl, painter->program, GL_VERTEX_SHADER, vertex_shader);
    attach_shader(gl, painter->program, GL_FRAGMENT_SHADER, fragment_shader);
    gl->LinkProgram(painter->program);

    GLint is_linked = false;
    gl->GetProgramiv(painter->program, GL_LINK_STATUS, &is_linked);
    if (!is_linked) {
        char reason[200] = "";
        gl->GetProgramInfoLog(painter->program, sizeof reason, NULL, reason);
        return rtk_fail(error, RTK_ERROR_SYSTEM, "OpenGL refused the painter's shaders: %s", reason);
    }

    painter->size_uniform = gl->GetUniformLocation(painter->program, "size");
    painter->is_textured_uniform = gl->GetUniformLocation(painter->program, "is_textured");
    return true;
}

/* Bytes are scaled to run from 0 to 1. */
static void add_attribute(const rtk_gl_api *gl, GLuint location, GLint count, GLenum type, size_t offset) {
    const void *offset_as_pointer = (const void *)offset; /* NOLINT(performance-no-int-to-ptr) */
    gl->EnableVertexAttribArray(location);
    gl->VertexAttribPointer(location, count, type, type == GL_UNSIGNED_BYTE, sizeof(rtk_vertex),
                            offset_as_pointer);
}

static void make_vertex_array(rtk_gl_painter *painter) {
    const rtk_gl_api *gl = &painter->gl;
    gl->GenVertexArrays(1, &painter->vertex_array);
    gl->GenBuffers(1, &painter->vertex_buffer);
    gl->BindVertexArray(painter->vertex_array);
    gl->BindBuffer(GL_ARRAY_BUFFER, painter->vertex_buffer);

    add_attribute(gl, 0, 2, GL_FLOAT, offsetof(rtk_vertex, position));
    add_attribute(gl, 1, 2, GL_FLOAT, offsetof(rtk_vertex, texture));
    add_attribute(gl, 2, 4, GL_UNSIGNED_BYTE, offsetof(rtk_vertex, color));
}

static void make_texture(rtk_gl_painter *painter) {
    const rtk_gl_api *gl = &painter->gl;
    gl->GenTextures(1, &painter->texture);
    gl->BindTexture(GL_TEXTURE_2D, painter->texture);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_LINEAR);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);

    const rtk_gl_transfer transfer = rtk_gl_transfer_borrow(gl, RTK_GL_UPLOAD);
    gl->TexImage2D(GL_TEXTURE_2D, 0, GL_R8, RTK_ATLAS_SIZE, RTK_ATLAS_SIZE, 0, GL_RED, GL_UNSIGNED_BYTE,
                   NULL);
    rtk_gl_transfer_restore(gl, &transfer);
}

bool rtk_gl_painter_create(const rtk_gl_desc *desc, rtk_gl_painter **result, rtk_error *error) {
    rtk_gl_api gl;
    *result = NULL;
    if (!desc->get_function) return rtk_fail(error, RTK_ERROR_ARGUMENT, "rtk_gl_desc needs get_function");
    if (!rtk_gl_api_load(&gl, desc->get_function, error)) return false;

    rtk_gl_painter *painter = rtk_allocate_zeroed(&desc->allocator, sizeof *painter);
    if (!painter) return rtk_fail_memory(error, "the painter");
    painter->gl = gl;
    painter->allocator = desc->allocator;
    if (!make_program(painter, error)) {
        rtk_gl_painter_destroy(painter);
        return false;
    }

    const rtk_gl_bindings bindings = rtk_gl_bindings_borrow(&gl);
    make_vertex_array(painter);
    make_texture(painter);
    rtk_gl_bindings_restore(&gl, &bindings);
    *result = painter;
    return true;
}

void rtk_gl_painter_destroy(rtk_gl_painter *painter) {
    if (!painter) return;
    const rtk_gl_api *gl = &painter->gl;
    gl->DeleteTextures(1, &painter->texture);
    gl->DeleteVertexArrays(1, &painter->vertex_array);
    gl->DeleteBuffers(1, &painter->vertex_buffer);
    gl->DeleteProgram(painter->program);

    const rtk_allocator allocator = painter->allocator;
    rtk_free(&allocator, painter, sizeof *painter);
}

/* Drawing. */

static void upload_atlas(rtk_gl_painter *painter, const rtk_mesh *mesh) {
    const rtk_gl_api *gl = &painter->gl;
    const bool is_uploaded = painter->atlas == mesh->atlas && painter->atlas_revision == mesh->atlas_revision;
    if (is_uploaded || !mesh->atlas_rows) return;

    const rtk_gl_transfer transfer = rtk_gl_transfer_borrow(gl, RTK_GL_UPLOAD);
    gl->TexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, RTK_ATLAS_SIZE, (GLsizei)mesh->atlas_rows, GL_RED,
                      GL_UNSIGNED_BYTE, mesh->atlas);
    rtk_gl_transfer_restore(gl, &transfer);
    painter->atlas = mesh->atlas;
    painter->atlas_revision = mesh->atlas_revision;
}

static void draw_batch(const rtk_gl_painter *painter, const rtk_batch *batch) {
    const rtk_gl_api *gl = &painter->gl;
    gl->Uniform1i(painter->is_textured_uniform, batch->textured);
    gl->BufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(batch->count * sizeof(rtk_vertex)), batch->vertices,
                   GL_STREAM_DRAW);
    gl->DrawArrays(GL_TRIANGLES, 0, (GLsizei)batch->count);
}

/* A window that is minimised may have no pixels. */
static bool has_pixels(rtk_vec2 size) { return size.x >= 1 && size.y >= 1; }

void rtk_gl_painter_draw(rtk_gl_painter *painter, const rtk_mesh *mesh, rtk_vec2 size) {
    if (!mesh->batch_count || !has_pixels(size)) return;
    const rtk_gl_api *gl = &painter->gl;
    const rtk_gl_bindings bindings = rtk_gl_bindings_borrow(gl);
    const rtk_gl_pipeline pipeline = rtk_gl_pipeline_borrow(gl, rtk_to_int(size.x), rtk_to_int(size.y));

    gl->UseProgram(painter->program);
    gl->Uniform2f(painter->size_uniform, size.x, size.y);
    gl->BindVertexArray(painter->vertex_array);
    gl->BindBuffer(GL_ARRAY_BUFFER, painter->vertex_buffer);
    gl->BindTexture(GL_TEXTURE_2D, painter->texture);
    upload_atlas(painter, mesh);
    for (size_t i = 0; i < mesh->batch_count; i++) draw_batch(painter, &mesh->batches[i]);

    rtk_gl_pipeline_restore(gl, &pipeline);
    rtk_gl_bindings_restore(gl, &bindings);
}

/* Saving. */

/* Red, green, blue and opacity: the only format that every OpenGL ES can read. */
enum { READ_PIXEL_SIZE = 4, LONGEST_SIDE = 16384 };

/* From the framebuffer that is bound for drawing, with the bottom row first. */
static void read_pixels(const rtk_gl_api *gl, uint8_t *pixels, int width, int height) {
    const GLuint read_framebuffer = rtk_gl_get(gl, GL_READ_FRAMEBUFFER_BINDING);
    const rtk_gl_transfer transfer = rtk_gl_transfer_borrow(gl, RTK_GL_DOWNLOAD);
    gl->BindFramebuffer(GL_READ_FRAMEBUFFER, rtk_gl_get(gl, GL_DRAW_FRAMEBUFFER_BINDING));

    gl->ReadPixels(0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, pixels);

    gl->BindFramebuffer(GL_READ_FRAMEBUFFER, read_framebuffer);
    rtk_gl_transfer_restore(gl, &transfer);
}

static void flip_and_drop_opacity(const uint8_t *from, uint8_t *to, size_t width, size_t height) {
    for (size_t y = 0; y < height; y++) {
        const uint8_t *row = from + (height - 1 - y) * width * READ_PIXEL_SIZE;
        for (size_t x = 0; x < width; x++, to += RTK_PNG_PIXEL_SIZE)
            memcpy(to, row + x * READ_PIXEL_SIZE, RTK_PNG_PIXEL_SIZE);
    }
}

bool rtk_gl_painter_save(rtk_gl_painter *painter, const char *path, rtk_vec2 size, rtk_error *error) {
    const rtk_gl_api *gl = &painter->gl;
    const int width = rtk_to_int(size.x), height = rtk_to_int(size.y);
    if (!has_pixels(size) || width > LONGEST_SIDE || height > LONGEST_SIDE)
        return rtk_fail(error, RTK_ERROR_ARGUMENT,
                        "cannot save a frame of %d by %d pixels; a side has 1 to %d", width, height,
                        LONGEST_SIDE);
    if (rtk_gl_get(gl, GL_DRAW_FRAMEBUFFER_BINDING) && rtk_gl_get(gl, GL_SAMPLE_BUFFERS))
        return rtk_fail(error, RTK_ERROR_MISUSE, "cannot save a multisampled framebuffer; resolve it first");

    const size_t count = (size_t)width * (size_t)height;
    const size_t memory_size = count * (READ_PIXEL_SIZE + RTK_PNG_PIXEL_SIZE);
    uint8_t *frame = rtk_allocate_zeroed(&painter->allocator, memory_size);
    if (!frame) return rtk_fail_memory(error, "the screenshot");
    uint8_t *picture = frame + count * READ_PIXEL_SIZE;

    read_pixels(gl, frame, width, height);
    flip_and_drop_opacity(frame, picture, (size_t)width, (size_t)height);
    const bool is_written = rtk_png_write(path, picture, width, height, error);
    rtk_free(&painter->allocator, frame, memory_size);
    return is_written;
}
