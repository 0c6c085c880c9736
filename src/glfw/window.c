/* A GLFW window's measures, and its input other than keys. GLFW gives the pointer in screen coordinates, each
 * of which is several pixels on some high-DPI screens. */
#include <retick/glfw.h>

#include "canvas/utf8.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

_Static_assert((int)RTK_GLFW_TEXT_SIZE >= (int)RTK_UTF8_SIZE, "the text holds any character");

rtk_view rtk_glfw_view(GLFWwindow *window) {
    int width = 0, height = 0;
    float density = 1;
    glfwGetFramebufferSize(window, &width, &height);
    glfwGetWindowContentScale(window, &density, NULL);
    return (rtk_view){.size = {(float)width, (float)height}, .density = rtk_maxf(1, density)};
}

static rtk_vec2 to_pixels(GLFWwindow *window, double x, double y) {
    int screen_width = 0, pixel_width = 0;
    glfwGetWindowSize(window, &screen_width, NULL);
    glfwGetFramebufferSize(window, &pixel_width, NULL);
    const double scale = screen_width ? (double)pixel_width / screen_width : 1;
    return (rtk_vec2){(float)(x * scale), (float)(y * scale)};
}

static rtk_vec2 pointer_of(GLFWwindow *window) {
    double x = 0, y = 0;
    glfwGetCursorPos(window, &x, &y);
    return to_pixels(window, x, y);
}

rtk_input rtk_glfw_char(unsigned int character, char text[RTK_GLFW_TEXT_SIZE]) {
    rtk_utf8_write(character, text);
    return (rtk_input){.type = RTK_INPUT_TEXT, .text = text};
}

rtk_input rtk_glfw_mouse_button(GLFWwindow *window, int button, int action) {
    static const rtk_key keys[] = {[GLFW_MOUSE_BUTTON_LEFT] = RTK_KEY_MOUSE_LEFT,
                                   [GLFW_MOUSE_BUTTON_RIGHT] = RTK_KEY_MOUSE_RIGHT,
                                   [GLFW_MOUSE_BUTTON_MIDDLE] = RTK_KEY_MOUSE_MIDDLE};
    if (button < GLFW_MOUSE_BUTTON_LEFT || button > GLFW_MOUSE_BUTTON_MIDDLE)
        return (rtk_input){.type = RTK_INPUT_OTHER};
    return (rtk_input){.type = RTK_INPUT_KEY,
                       .key = keys[button],
                       .down = action == GLFW_PRESS,
                       .pointer = pointer_of(window)};
}

rtk_input rtk_glfw_cursor_pos(GLFWwindow *window, double x, double y) {
    return (rtk_input){.type = RTK_INPUT_MOTION, .pointer = to_pixels(window, x, y)};
}

rtk_input rtk_glfw_cursor_enter(GLFWwindow *window, int has_entered) {
    if (!has_entered) return (rtk_input){.type = RTK_INPUT_LEAVE};
    return (rtk_input){.type = RTK_INPUT_MOTION, .pointer = pointer_of(window)};
}

rtk_input rtk_glfw_scroll(double y_offset) {
    return (rtk_input){.type = RTK_INPUT_WHEEL, .wheel = (float)y_offset};
}

rtk_input rtk_glfw_window_close(void) { return (rtk_input){.type = RTK_INPUT_QUIT}; }

/* GLFW tells which callback a window has only as it replaces it, so the game's own are taken off and put
 * back. */
void rtk_glfw_add_callbacks_(GLFWwindow *window, const rtk_glfw_callbacks_ *callbacks) {
    const rtk_glfw_callbacks_ own = {.key = glfwSetKeyCallback(window, NULL),
                                     .character = glfwSetCharCallback(window, NULL),
                                     .mouse_button = glfwSetMouseButtonCallback(window, NULL),
                                     .cursor_pos = glfwSetCursorPosCallback(window, NULL),
                                     .cursor_enter = glfwSetCursorEnterCallback(window, NULL),
                                     .scroll = glfwSetScrollCallback(window, NULL),
                                     .window_close = glfwSetWindowCloseCallback(window, NULL)};

    glfwSetKeyCallback(window, own.key ? own.key : callbacks->key);
    glfwSetCharCallback(window, own.character ? own.character : callbacks->character);
    glfwSetMouseButtonCallback(window, own.mouse_button ? own.mouse_button : callbacks->mouse_button);
    glfwSetCursorPosCallback(window, own.cursor_pos ? own.cursor_pos : callbacks->cursor_pos);
    glfwSetCursorEnterCallback(window, own.cursor_enter ? own.cursor_enter : callbacks->cursor_enter);
    glfwSetScrollCallback(window, own.scroll ? own.scroll : callbacks->scroll);
    glfwSetWindowCloseCallback(window, own.window_close ? own.window_close : callbacks->window_close);
}
