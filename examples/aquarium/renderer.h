/* A small renderer on OpenGL 3.3: triangles in the tank's space, lit as if under water. It knows nothing of
 * fish. */
#ifndef AQUARIUM_RENDERER_H
#define AQUARIUM_RENDERER_H

#include "camera.h"

#include <retick/canvas.h>

typedef struct {
    vec3 position;
    vec3 normal; /* zero for what is neither lit nor dimmed by the water */
    rtk_color color;
} vertex;

/* With the context current. What it makes goes with the context. */
bool renderer_start(rtk_error *error);

/* Clears the window, which is `size` pixels large, and draws in the camera's area from now on. */
void renderer_begin(orbit_camera *camera, rtk_vec2 size, float seconds);
void renderer_triangle(vertex a, vertex b, vertex c);
/* The triangles from here on are blended in the order given, and hide nothing. */
void renderer_begin_translucent(void);
void renderer_end(void);

#endif
