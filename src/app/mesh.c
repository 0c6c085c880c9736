/* Turning draw commands into triangles. Text and rounded corners map one to one onto the atlas, so
 * they are sharp on a software renderer too. */
#include "app/canvas.h"
#include "app/font.h"

/* Renderers differ in what they do with huge coordinates or NaN, so such triangles are left out. */
#define FAR_AWAY 1e6f

static rtk_vertex *add_vertices(rtk_canvas *canvas, size_t count, bool textured) {
    const bool continues =
        canvas->batches.count && canvas->batches.items[canvas->batches.count - 1].textured == textured;
    if (!rtk_array_reserve(&canvas->allocator, &canvas->vertices, canvas->vertices.count + count) ||
        (!continues &&
         !rtk_array_push(&canvas->allocator, &canvas->batches, ((rtk_batch){.textured = textured})))) {
        canvas->out_of_memory = true;
        return NULL;
    }
    canvas->batches.items[canvas->batches.count - 1].count += count;
    canvas->vertices.count += count;
    return canvas->vertices.items + canvas->vertices.count - count;
}

static bool is_near(rtk_vec2 at) { return fabsf(at.x) + fabsf(at.y) < FAR_AWAY; }

static rtk_vertex vertex(float x, float y, float u, float v, rtk_color color) {
    return (rtk_vertex){
        {x, y},
        {u / RTK_ATLAS_SIZE, v / RTK_ATLAS_SIZE},
        {(uint8_t)(color >> 24), (uint8_t)(color >> 16), (uint8_t)(color >> 8), (uint8_t)color}};
}

/* `texels` is NULL for plain colour. */
static void add_quad(rtk_canvas *canvas, rtk_box box, const rtk_box *texels, rtk_color top,
                     rtk_color bottom) {
    if (!is_near(box.low) || !is_near(box.high) || box.low.x >= box.high.x || box.low.y >= box.high.y) return;
    const rtk_box source = texels ? *texels : (rtk_box){{0, 0}, {0, 0}};
    rtk_vertex *out = add_vertices(canvas, 6, texels != NULL);
    if (!out) return;
    out[0] = out[3] = vertex(box.low.x, box.low.y, source.low.x, source.low.y, top);
    out[1] = vertex(box.high.x, box.low.y, source.high.x, source.low.y, top);
    out[2] = out[4] = vertex(box.high.x, box.high.y, source.high.x, source.high.y, bottom);
    out[5] = vertex(box.low.x, box.high.y, source.low.x, source.high.y, bottom);
}

static int sprite_size(float size) { return (int)rtk_clamp(size + 0.5f, 1, RTK_LARGEST_SPRITE); }

static bool find_sprite(rtk_canvas *canvas, int shape, int size, rtk_box *texels) {
    const rtk_sprite *sprite = rtk_atlas_sprite(&canvas->atlas, shape, size);
    canvas->atlas_full |= !sprite;
    if (sprite)
        *texels = (rtk_box){{sprite->x, sprite->y},
                            {(float)(sprite->x + sprite->width), (float)(sprite->y + sprite->height)}};
    return sprite != NULL;
}

static void add_box(rtk_canvas *canvas, const rtk_command *command) {
    const rtk_color color = command->color;
    const float left = roundf(command->box.low.x), right = roundf(command->box.high.x);
    const float top = roundf(command->box.low.y), bottom = roundf(command->box.high.y);
    const float radius = floorf(rtk_minf(command->radius + 0.5f, rtk_minf(right - left, bottom - top) / 2));
    rtk_box disc;
    if (!(radius >= 1) || !find_sprite(canvas, RTK_SPRITE_DISC, sprite_size(2 * radius), &disc)) {
        add_quad(canvas, (rtk_box){{left, top}, {right, bottom}}, NULL, color, command->bottom);
        return;
    }
    add_quad(canvas, (rtk_box){{left + radius, top}, {right - radius, top + radius}}, NULL, color, color);
    add_quad(canvas, (rtk_box){{left, top + radius}, {right, bottom - radius}}, NULL, color, color);
    add_quad(canvas, (rtk_box){{left + radius, bottom - radius}, {right - radius, bottom}}, NULL, color,
             color);
    const float half = (disc.high.x - disc.low.x - 2) / 2;
    for (int corner = 0; corner < 4; corner++) {
        const rtk_vec2 at = {corner & 1 ? right - radius : left, corner & 2 ? bottom - radius : top};
        const rtk_vec2 from = {disc.low.x + 1 + (corner & 1 ? half : 0),
                               disc.low.y + 1 + (corner & 2 ? half : 0)};
        add_quad(canvas, (rtk_box){at, {at.x + radius, at.y + radius}},
                 &(rtk_box){from, {from.x + half, from.y + half}}, color, color);
    }
}

static void add_round(rtk_canvas *canvas, const rtk_command *command) {
    /* Large sizes share sprites, so that a disc that grows does not fill the atlas. */
    const int exact = sprite_size(command->size), size = exact <= 32 ? exact : (exact + 15) / 16 * 16;
    const float reach = command->size / 2 * (float)(size + 2) / (float)size;
    const rtk_vec2 at = command->at;
    rtk_box texels;
    if (find_sprite(canvas, command->shape == RTK_SHAPE_GLOW ? RTK_SPRITE_GLOW : RTK_SPRITE_DISC, size,
                    &texels))
        add_quad(canvas, (rtk_box){{at.x - reach, at.y - reach}, {at.x + reach, at.y + reach}}, &texels,
                 command->color, command->color);
}

static void add_triangle(rtk_canvas *canvas, const rtk_command *command) {
    const rtk_vec2 *corners = command->corners;
    rtk_vertex *out = is_near(corners[0]) && is_near(corners[1]) && is_near(corners[2])
                          ? add_vertices(canvas, 3, false)
                          : NULL;
    for (int i = 0; out && i < 3; i++) out[i] = vertex(corners[i].x, corners[i].y, 0, 0, command->color);
}

static float text_zoom(float size) { return rtk_maxf(1, size / RTK_LARGEST_SPRITE); }
float rtk_text_advance(float size) { return (float)rtk_font_advance(sprite_size(size)) * text_zoom(size); }

static void add_text(rtk_canvas *canvas, const rtk_command *command) {
    const char *text = (const char *)canvas->glyphs.items + command->text;
    const int size = sprite_size(command->size);
    const float zoom = text_zoom(command->size), advance = rtk_text_advance(command->size);
    const float margin = (float)rtk_font_margin(size) * zoom, height = (float)size * zoom;
    const float top = roundf(command->at.y - height / 2);
    float left = roundf(command->at.x - advance * (float)strlen(text) * (float)command->align / 2);
    for (rtk_box texels; *text; text++) {
        if (*text != ' ' && find_sprite(canvas, *text, size, &texels))
            add_quad(canvas, (rtk_box){{left - margin, top}, {left + advance + margin, top + height}},
                     &texels, command->color, command->color);
        left += advance;
    }
}

static void add_commands(rtk_canvas *canvas) {
    canvas->vertices.count = canvas->batches.count = 0;
    canvas->atlas_full = false;
    for (size_t i = 0; i < canvas->commands.count; i++) {
        const rtk_command *command = &canvas->commands.items[i];
        switch (command->shape) {
        case RTK_SHAPE_BOX: add_box(canvas, command); break;
        case RTK_SHAPE_DISC:
        case RTK_SHAPE_GLOW: add_round(canvas, command); break;
        case RTK_SHAPE_TRIANGLE: add_triangle(canvas, command); break;
        case RTK_SHAPE_TEXT: add_text(canvas, command); break;
        }
    }
}

bool rtk_canvas_mesh(rtk_canvas *canvas, rtk_mesh *mesh, rtk_error *error) {
    add_commands(canvas);
    if (canvas->atlas_full) {
        /* Most of it will be from earlier frames. What one frame alone cannot fit is left out. */
        rtk_atlas_clear(&canvas->atlas);
        add_commands(canvas);
    }
    if (canvas->out_of_memory) return rtk_fail_memory(error, "drawing");
    const rtk_vertex *vertices = canvas->vertices.items;
    for (size_t i = 0; i < canvas->batches.count; vertices += canvas->batches.items[i++].count)
        canvas->batches.items[i].vertices = vertices;
    *mesh = (rtk_mesh){.batches = canvas->batches.items,
                       .batch_count = canvas->batches.count,
                       .atlas = canvas->atlas.pixels,
                       .atlas_rows = canvas->atlas.shelf_y + canvas->atlas.shelf_height,
                       .atlas_revision = canvas->atlas.revision};
    return true;
}
