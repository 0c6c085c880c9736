/* A camera that sways in front of the tank, and that the user can turn and zoom. It is no part of the state.
 */
#ifndef AQUARIUM_CAMERA_H
#define AQUARIUM_CAMERA_H

#include <retick/input.h>

#include <cglm/cglm.h>

/* Zero is the usual view. */
typedef struct {
    float turn, tilt, zoom; /* what the user has added to the sway */
    bool is_dragged;
    rtk_vec2 pointer;

    /* From camera_aim(). */
    rtk_box area;
    vec3 eye;
    mat4 world_to_clip;
} orbit_camera;

/* Dragging with the right button turns it, and the wheel zooms. */
void camera_handle(orbit_camera *camera, const rtk_input *input);
/* Places it for a moment of the game's time, so that it too pauses and rewinds. `area` is in pixels. */
void camera_aim(orbit_camera *camera, float seconds, rtk_box area);

/* For rtk_view.project, with the camera as `user`. */
bool camera_project(void *user, rtk_vec3 position, rtk_vec2 *pixel);
/* The point under the pointer that is as far away as the middle of the tank. */
rtk_vec3 camera_pointer_position(orbit_camera *camera);

#endif
