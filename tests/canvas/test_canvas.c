/* The canvas on its own, as a program with another renderer uses it. */
#include "support.h"

static rtk_box extent_of(const rtk_batch *batch) {
    rtk_box box = {batch->vertices->position, batch->vertices->position};
    for (size_t i = 0; i < batch->count; i++) {
        const rtk_vec2 at = batch->vertices[i].position;
        box = (rtk_box){{rtk_minf(box.low.x, at.x), rtk_minf(box.low.y, at.y)},
                        {rtk_maxf(box.high.x, at.x), rtk_maxf(box.high.y, at.y)}};
    }
    return box;
}

TEST(shapes_become_triangles_in_order_and_in_pixels) {
    rtk_canvas *canvas;
    rtk_mesh mesh;
    OK(rtk_canvas_create(NULL, &canvas, &error));
    rtk_canvas_disc(canvas, (rtk_vec2){9, 9}, 5, 0xffffffff);
    rtk_canvas_clear(canvas);
    rtk_canvas_transform(canvas, (rtk_vec2){100, 200}, 10);
    rtk_canvas_box(canvas, (rtk_box){{1, 2}, {3, 4}}, 0, 0x01020304);
    rtk_canvas_triangle(canvas, (rtk_vec2){NAN, 0}, (rtk_vec2){1, 0}, (rtk_vec2){0, 1}, 0xffffffff);
    rtk_canvas_text(canvas, (rtk_vec2){0, 0}, 2, RTK_ALIGN_LEFT, 0xffffffff, "a %d", 7);
    OK(rtk_canvas_mesh(canvas, &mesh, &error));
    assert_true(mesh.batch_count == 2 && mesh.batches[0].count == 6 && !mesh.batches[0].textured);
    assert_true(mesh.batches[1].count == 12 && mesh.batches[1].textured && mesh.atlas_rows > 0);
    const rtk_box box = extent_of(&mesh.batches[0]), text = extent_of(&mesh.batches[1]);
    assert_true(box.low.x == 110 && box.low.y == 220 && box.high.x == 130 && box.high.y == 240);
    assert_true(text.low.y >= 190 && text.high.y <= 210 && text.high.y - text.low.y > 10);
    assert_memory_equal(mesh.batches->vertices->color, "\1\2\3\4", 4);
    rtk_canvas_destroy(canvas);
}

RUN_TESTS(CASE(shapes_become_triangles_in_order_and_in_pixels))
