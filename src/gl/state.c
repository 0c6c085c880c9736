#include "gl/state.h"

#include "base/support.h"

/* Bindings. */

rtk_gl_bindings rtk_gl_bindings_borrow(const rtk_gl_api *gl) {
    rtk_gl_bindings saved = {.program = rtk_gl_get(gl, GL_CURRENT_PROGRAM),
                             .vertex_array = rtk_gl_get(gl, GL_VERTEX_ARRAY_BINDING),
                             .array_buffer = rtk_gl_get(gl, GL_ARRAY_BUFFER_BINDING),
                             .active_texture = rtk_gl_get(gl, GL_ACTIVE_TEXTURE)};

    gl->ActiveTexture(GL_TEXTURE0);
    saved.texture = rtk_gl_get(gl, GL_TEXTURE_BINDING_2D);
    saved.sampler = rtk_gl_get(gl, GL_SAMPLER_BINDING);
    gl->BindSampler(0, 0);
    return saved;
}

void rtk_gl_bindings_restore(const rtk_gl_api *gl, const rtk_gl_bindings *saved) {
    /* A program that the game deleted while it was in use has gone as soon as another was used. */
    gl->UseProgram(gl->IsProgram(saved->program) ? saved->program : 0);
    gl->BindVertexArray(saved->vertex_array);
    gl->BindBuffer(GL_ARRAY_BUFFER, saved->array_buffer);

    gl->BindTexture(GL_TEXTURE_2D, saved->texture);
    gl->BindSampler(0, saved->sampler);
    gl->ActiveTexture(saved->active_texture);
}

/* The pipeline. */

/* All that would discard, cut or recolour the painter's triangles. */
static const struct {
    GLenum name;
    bool is_in_es;
} capabilities[] = {
    {GL_CULL_FACE, true},           {GL_DEPTH_TEST, true},          {GL_STENCIL_TEST, true},
    {GL_SCISSOR_TEST, true},        {GL_RASTERIZER_DISCARD, true},  {GL_SAMPLE_ALPHA_TO_COVERAGE, true},
    {GL_SAMPLE_COVERAGE, true},     {GL_SAMPLE_MASK, false},        {GL_FRAMEBUFFER_SRGB, false},
    {GL_COLOR_LOGIC_OP, false},     {GL_POLYGON_SMOOTH, false},     {GL_CLIP_DISTANCE0, false},
    {GL_CLIP_DISTANCE0 + 1, false}, {GL_CLIP_DISTANCE0 + 2, false}, {GL_CLIP_DISTANCE0 + 3, false},
    {GL_CLIP_DISTANCE0 + 4, false}, {GL_CLIP_DISTANCE0 + 5, false}, {GL_CLIP_DISTANCE0 + 6, false},
    {GL_CLIP_DISTANCE0 + 7, false}};

static rtk_gl_pipeline read_pipeline(const rtk_gl_api *gl) {
    rtk_gl_pipeline pipeline = {.blends = gl->IsEnabled(GL_BLEND),
                                .source_color = rtk_gl_get(gl, GL_BLEND_SRC_RGB),
                                .source_alpha = rtk_gl_get(gl, GL_BLEND_SRC_ALPHA),
                                .destination_color = rtk_gl_get(gl, GL_BLEND_DST_RGB),
                                .destination_alpha = rtk_gl_get(gl, GL_BLEND_DST_ALPHA),
                                .color_equation = rtk_gl_get(gl, GL_BLEND_EQUATION_RGB),
                                .alpha_equation = rtk_gl_get(gl, GL_BLEND_EQUATION_ALPHA)};
    gl->GetBooleanv(GL_COLOR_WRITEMASK, pipeline.color_mask);
    gl->GetIntegerv(GL_VIEWPORT, pipeline.viewport);
    if (!gl->is_es) gl->GetIntegerv(GL_POLYGON_MODE, pipeline.polygon_mode);

    for (size_t i = 0; i < RTK_COUNT(capabilities); i++) {
        const bool exists = capabilities[i].is_in_es || !gl->is_es;
        if (exists && gl->IsEnabled(capabilities[i].name)) pipeline.enabled |= 1U << i;
    }
    return pipeline;
}

static void write_pipeline(const rtk_gl_api *gl, const rtk_gl_pipeline *pipeline) {
    const GLboolean *mask = pipeline->color_mask;
    const GLint *viewport = pipeline->viewport;
    gl->Viewport(viewport[0], viewport[1], viewport[2], viewport[3]);
    gl->BlendEquationSeparate(pipeline->color_equation, pipeline->alpha_equation);
    gl->BlendFuncSeparate(pipeline->source_color, pipeline->destination_color, pipeline->source_alpha,
                          pipeline->destination_alpha);

    if (gl->is_es) {
        (pipeline->blends ? gl->Enable : gl->Disable)(GL_BLEND);
        gl->ColorMask(mask[0], mask[1], mask[2], mask[3]);
    } else {
        /* Here each draw buffer has settings of its own, and only the first one's were read. */
        (pipeline->blends ? gl->Enablei : gl->Disablei)(GL_BLEND, 0);
        gl->ColorMaski(0, mask[0], mask[1], mask[2], mask[3]);
        gl->PolygonMode(GL_FRONT_AND_BACK, (GLenum)pipeline->polygon_mode[0]);
    }
}

static void switch_capabilities(uint32_t bits, void(RTK_GL_CALL *enable_or_disable)(GLenum)) {
    for (size_t i = 0; i < RTK_COUNT(capabilities); i++)
        if (bits >> i & 1) enable_or_disable(capabilities[i].name);
}

rtk_gl_pipeline rtk_gl_pipeline_borrow(const rtk_gl_api *gl, GLsizei width, GLsizei height) {
    const rtk_gl_pipeline saved = read_pipeline(gl);
    const rtk_gl_pipeline plain = {.blends = true,
                                   .source_color = GL_SRC_ALPHA,
                                   .source_alpha = GL_ONE,
                                   .destination_color = GL_ONE_MINUS_SRC_ALPHA,
                                   .destination_alpha = GL_ONE_MINUS_SRC_ALPHA,
                                   .color_equation = GL_FUNC_ADD,
                                   .alpha_equation = GL_FUNC_ADD,
                                   .color_mask = {true, true, true, true},
                                   .viewport = {0, 0, width, height},
                                   .polygon_mode = {GL_FILL}};
    write_pipeline(gl, &plain);
    switch_capabilities(saved.enabled, gl->Disable);
    return saved;
}

void rtk_gl_pipeline_restore(const rtk_gl_api *gl, const rtk_gl_pipeline *saved) {
    write_pipeline(gl, saved);
    switch_capabilities(saved->enabled, gl->Enable);
}

/* Transfers of pixels. */

static const struct {
    GLenum buffer, buffer_binding, layout[RTK_GL_LAYOUT_SETTINGS];
} transfer_names[] = {
    [RTK_GL_UPLOAD] = {GL_PIXEL_UNPACK_BUFFER,
                       GL_PIXEL_UNPACK_BUFFER_BINDING,
                       {GL_UNPACK_ALIGNMENT, GL_UNPACK_ROW_LENGTH, GL_UNPACK_SKIP_ROWS,
                        GL_UNPACK_SKIP_PIXELS}},
    [RTK_GL_DOWNLOAD] = {GL_PIXEL_PACK_BUFFER,
                         GL_PIXEL_PACK_BUFFER_BINDING,
                         {GL_PACK_ALIGNMENT, GL_PACK_ROW_LENGTH, GL_PACK_SKIP_ROWS, GL_PACK_SKIP_PIXELS}}};

void rtk_gl_transfer_restore(const rtk_gl_api *gl, const rtk_gl_transfer *saved) {
    gl->BindBuffer(transfer_names[saved->direction].buffer, saved->buffer);
    for (size_t i = 0; i < RTK_GL_LAYOUT_SETTINGS; i++)
        gl->PixelStorei(transfer_names[saved->direction].layout[i], saved->layout[i]);
}

rtk_gl_transfer rtk_gl_transfer_borrow(const rtk_gl_api *gl, rtk_gl_direction direction) {
    rtk_gl_transfer saved = {.direction = direction,
                             .buffer = rtk_gl_get(gl, transfer_names[direction].buffer_binding)};
    for (size_t i = 0; i < RTK_GL_LAYOUT_SETTINGS; i++)
        gl->GetIntegerv(transfer_names[direction].layout[i], &saved.layout[i]);

    const rtk_gl_transfer plain = {.direction = direction, .layout = {1, 0, 0, 0}};
    rtk_gl_transfer_restore(gl, &plain);
    return saved;
}
