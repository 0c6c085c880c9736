#include "camera.h"

#include "rules.h"

#define TANK_MIDDLE ((vec3){0, 0.37f * WATER_HEIGHT, 0})

void camera_handle(orbit_camera *camera, const rtk_input *input) {
    if (input->type == RTK_INPUT_KEY && input->key == RTK_KEY_MOUSE_RIGHT) camera->is_dragged = input->down;
    if (input->type == RTK_INPUT_WHEEL)
        camera->zoom = rtk_clamp(camera->zoom + 0.06f * input->wheel, -0.6f, 0.8f);
    if (input->type != RTK_INPUT_MOTION) return;

    if (camera->is_dragged) {
        const rtk_vec2 drag = rtk_vec2_sub(input->pointer, camera->pointer);
        camera->turn -= 0.005f * drag.x;
        camera->tilt = rtk_clamp(camera->tilt + 0.005f * drag.y, -0.25f, 1);
    }
    camera->pointer = input->pointer;
}

void camera_aim(orbit_camera *camera, float seconds, rtk_box area) {
    const float turn = camera->turn + 0.55f * sinf(0.13f * seconds);
    const float tilt = camera->tilt + 0.2f + 0.07f * sinf(0.21f * seconds);
    vec3 direction = {sinf(turn) * cosf(tilt), sinf(tilt), cosf(turn) * cosf(tilt)};

    /* It backs away from a narrow window, so that the tank still fits. */
    const rtk_vec2 size = rtk_vec2_sub(area.high, area.low);
    const float aspect = rtk_maxf(1, size.x) / rtk_maxf(1, size.y);
    const float distance = 19.5f * expf(-camera->zoom) * rtk_clamp(1.7f / aspect, 1, 4);
    glm_vec3_copy(TANK_MIDDLE, camera->eye);
    glm_vec3_muladds(direction, distance, camera->eye);

    mat4 view, projection;
    glm_lookat(camera->eye, TANK_MIDDLE, GLM_YUP, view);
    glm_perspective(glm_rad(38), aspect, 0.5f, 200, projection);
    glm_mat4_mul(projection, view, camera->world_to_clip);
    camera->area = area;
}

bool camera_project(void *user, rtk_vec3 position, rtk_vec2 *pixel) {
    orbit_camera *camera = user;
    vec4 clip;
    glm_mat4_mulv(camera->world_to_clip, (vec4){position.x, position.y, position.z, 1}, clip);
    if (clip[3] <= 0) return false;

    /* Clip space runs from -1 to 1 with y up, and pixels have y down. */
    const rtk_box area = camera->area;
    pixel->x = rtk_lerp(area.low.x, area.high.x, 0.5f + 0.5f * clip[0] / clip[3]);
    pixel->y = rtk_lerp(area.low.y, area.high.y, 0.5f - 0.5f * clip[1] / clip[3]);
    return true;
}

rtk_vec3 camera_pointer_position(orbit_camera *camera) {
    const rtk_box area = camera->area;
    vec4 viewport = {area.low.x, area.high.y, area.high.x - area.low.x, area.low.y - area.high.y};
    vec3 middle, point;
    glm_project(TANK_MIDDLE, camera->world_to_clip, viewport, middle);
    glm_unproject((vec3){camera->pointer.x, camera->pointer.y, middle[2]}, camera->world_to_clip, viewport,
                  point);
    return (rtk_vec3){point[0], point[1], point[2]};
}
