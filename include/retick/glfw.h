/** @file
 * GLFW's input as the debugger's. gl.h draws the triangles.
 *
 * Each function here turns the arguments of one of GLFW's callbacks into an rtk_input. Call it in your
 * callback:
 *
 *     static void on_key(GLFWwindow *window, int key, int scancode, int action, int modifiers) {
 *         const rtk_input input = rtk_glfw_key(key, action);
 *         if (!rtk_debugger_handle(debugger_of(window), &input)) ...
 *     }
 *
 * RTK_GLFW_HANDLER writes the callbacks that you do not have. Nothing here keeps any state or uses the
 * window's user pointer, and this header includes neither GLFW's nor OpenGL's. Link `retick::glfw`, and call
 * it all on the main thread.
 */
#ifndef RETICK_GLFW_H
#define RETICK_GLFW_H

#include <retick/debugger.h>

RTK_BEGIN_

struct GLFWwindow;

/** The window's size in pixels, and its density. Add `project` to it. */
RTK_API rtk_view rtk_glfw_view(struct GLFWwindow *window);
/** For rtk_debugger_desc.key_character. */
RTK_API uint32_t rtk_glfw_key_character(rtk_key key);

/** @name One for each callback
 * The pointer is in pixels. A key or button that rtk_key lacks gives RTK_INPUT_OTHER.
 * @{ */

enum { RTK_GLFW_TEXT_SIZE = 5 };

/** For glfwSetKeyCallback(). */
RTK_API rtk_input rtk_glfw_key(int key, int action);
/** For glfwSetCharCallback(). It writes the character to `text` as UTF-8, and the result points there. */
RTK_API rtk_input rtk_glfw_char(unsigned int character, char text[RTK_GLFW_TEXT_SIZE]);
/** For glfwSetMouseButtonCallback(). */
RTK_API rtk_input rtk_glfw_mouse_button(struct GLFWwindow *window, int button, int action);
/** For glfwSetCursorPosCallback(). */
RTK_API rtk_input rtk_glfw_cursor_pos(struct GLFWwindow *window, double x, double y);
/** For glfwSetCursorEnterCallback(). */
RTK_API rtk_input rtk_glfw_cursor_enter(struct GLFWwindow *window, int has_entered);
/** For glfwSetScrollCallback(). */
RTK_API rtk_input rtk_glfw_scroll(double y_offset);
/** For glfwSetWindowCloseCallback(). */
RTK_API rtk_input rtk_glfw_window_close(void);
/** @} */

/** Makes those seven callbacks from `void fn(GLFWwindow *window, const rtk_input *input)`. */
/* clang-format off */
#define RTK_GLFW_HANDLER(fn) \
    static void fn##_give_(struct GLFWwindow *window_, rtk_input input_) { fn(window_, &input_); } \
    static void fn##_key_(struct GLFWwindow *window_, int key_, int scancode_, int action_, int modifiers_) { \
        (void)scancode_, (void)modifiers_; \
        fn##_give_(window_, rtk_glfw_key(key_, action_)); \
    } \
    static void fn##_char_(struct GLFWwindow *window_, unsigned int character_) { \
        char text_[RTK_GLFW_TEXT_SIZE]; \
        fn##_give_(window_, rtk_glfw_char(character_, text_)); \
    } \
    static void fn##_button_(struct GLFWwindow *window_, int button_, int action_, int modifiers_) { \
        (void)modifiers_; \
        fn##_give_(window_, rtk_glfw_mouse_button(window_, button_, action_)); \
    } \
    static void fn##_move_(struct GLFWwindow *window_, double x_, double y_) { \
        fn##_give_(window_, rtk_glfw_cursor_pos(window_, x_, y_)); \
    } \
    static void fn##_enter_(struct GLFWwindow *window_, int has_entered_) { \
        fn##_give_(window_, rtk_glfw_cursor_enter(window_, has_entered_)); \
    } \
    static void fn##_scroll_(struct GLFWwindow *window_, double x_, double y_) { \
        (void)x_; \
        fn##_give_(window_, rtk_glfw_scroll(y_)); \
    } \
    static void fn##_close_(struct GLFWwindow *window_) { fn##_give_(window_, rtk_glfw_window_close()); } \
    static const rtk_glfw_callbacks_ fn##_callbacks_ = { \
        fn##_key_, fn##_char_, fn##_button_, fn##_move_, fn##_enter_, fn##_scroll_, fn##_close_}
/* clang-format on */

/** Gives the window the callbacks of an RTK_GLFW_HANDLER, where it has none. A callback that it has already
 * stays, and must pass on its own input. */
#define rtk_glfw_add_handler(window, fn) rtk_glfw_add_callbacks_(window, &fn##_callbacks_)

/** @cond */
typedef struct {
    void (*key)(struct GLFWwindow *, int, int, int, int);
    void (*character)(struct GLFWwindow *, unsigned int);
    void (*mouse_button)(struct GLFWwindow *, int, int, int);
    void (*cursor_pos)(struct GLFWwindow *, double, double);
    void (*cursor_enter)(struct GLFWwindow *, int);
    void (*scroll)(struct GLFWwindow *, double, double);
    void (*window_close)(struct GLFWwindow *);
} rtk_glfw_callbacks_;

RTK_API void rtk_glfw_add_callbacks_(struct GLFWwindow *window, const rtk_glfw_callbacks_ *callbacks);
/** @endcond */

RTK_END_
#endif
