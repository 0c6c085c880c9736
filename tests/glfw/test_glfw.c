/* GLFW's input as Retick's. It needs a display, with a US keyboard. */
#include "support.h"

#include <retick/glfw.h>

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

static void fail_on_error(int code, const char *text) { fail_msg("GLFW's error %d: %s", code, text); }

static GLFWwindow *open_window(void) {
    glfwSetErrorCallback(fail_on_error);
    assert_true(glfwInit());
    glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
    return glfwCreateWindow(320, 200, "test", NULL, NULL);
}

TEST(each_key_has_a_place_of_its_own_and_the_name_of_its_layout) {
    static const char us_keyboard[] = "abcdefghijklmnopqrstuvwxyz1234567890     -=[]\\ ;'`,./";
    bool is_taken[RTK_KEY_COUNT] = {0};
    open_window();
    for (int key = GLFW_KEY_UNKNOWN; key <= GLFW_KEY_LAST; key++) {
        const rtk_input input = rtk_glfw_key(key, GLFW_PRESS);
        if (input.type == RTK_INPUT_OTHER) continue;
        assert_true(input.key >= RTK_KEY_A && input.key < RTK_KEY_MOUSE_LEFT && !is_taken[input.key]);
        is_taken[input.key] = true;
    }
    for (rtk_key key = RTK_KEY_A; key <= RTK_KEY_UP; key++) assert_true(is_taken[key] || key == 50);

    for (rtk_key key = 0; key < RTK_KEY_COUNT; key++) {
        const uint32_t character = rtk_glfw_key_character(key);
        const int usual = key >= RTK_KEY_A && key <= RTK_KEY_SLASH ? us_keyboard[key - RTK_KEY_A] : ' ';
        if (key <= RTK_KEY_UP) assert_int_equal(character, usual == ' ' ? 0 : usual);
    }
    assert_int_equal(rtk_glfw_key(GLFW_KEY_DOWN, GLFW_PRESS).key, RTK_KEY_DOWN);
    assert_int_equal(rtk_glfw_key(GLFW_KEY_F12, GLFW_PRESS).key, RTK_KEY_F12);
    assert_int_equal(rtk_glfw_key(GLFW_KEY_RIGHT_ALT, GLFW_PRESS).key, RTK_KEY_RIGHT_ALT);
    glfwTerminate();
}

static rtk_input last;
static char last_text[RTK_GLFW_TEXT_SIZE];

static void note_input(GLFWwindow *window, const rtk_input *input) {
    assert_ptr_equal(glfwGetWindowUserPointer(window), &last);
    last = *input;
    if (input->text) snprintf(last_text, sizeof last_text, "%s", input->text);
}
RTK_GLFW_HANDLER(note_input);

static void games_own_close(GLFWwindow *window) { (void)window; }

/* Taking a callback off the window gives it, so that the test can call it as GLFW would. */
TEST(a_handler_gets_all_input_but_leaves_the_games_callbacks_and_pointer) {
    GLFWwindow *window = open_window();
    glfwSetWindowUserPointer(window, &last);
    glfwSetWindowCloseCallback(window, games_own_close);
    rtk_glfw_add_handler(window, note_input);
    assert_true(glfwSetWindowCloseCallback(window, NULL) == games_own_close);

    glfwSetKeyCallback(window, NULL)(window, GLFW_KEY_COMMA, 0, GLFW_REPEAT, 0);
    assert_true(last.type == RTK_INPUT_KEY && last.key == RTK_KEY_COMMA && last.down && last.repeat);
    glfwSetCharCallback(window, NULL)(window, 0xe9);
    assert_true(last.type == RTK_INPUT_TEXT && strcmp(last_text, "\xc3\xa9") == 0);
    glfwSetMouseButtonCallback(window, NULL)(window, GLFW_MOUSE_BUTTON_RIGHT, GLFW_RELEASE, 0);
    assert_true(last.type == RTK_INPUT_KEY && last.key == RTK_KEY_MOUSE_RIGHT && !last.down);
    glfwSetCursorPosCallback(window, NULL)(window, 12.5, 30);
    assert_true(last.type == RTK_INPUT_MOTION && last.pointer.x == 12.5f && last.pointer.y == 30);
    glfwSetCursorEnterCallback(window, NULL)(window, false);
    assert_int_equal(last.type, RTK_INPUT_LEAVE);
    glfwSetScrollCallback(window, NULL)(window, 3, -0.5);
    assert_true(last.type == RTK_INPUT_WHEEL && last.wheel == -0.5f);
    assert_int_equal(rtk_glfw_mouse_button(window, GLFW_MOUSE_BUTTON_4, GLFW_PRESS).type, RTK_INPUT_OTHER);

    rtk_glfw_add_handler(window, note_input);
    glfwSetWindowCloseCallback(window, NULL)(window);
    assert_int_equal(last.type, RTK_INPUT_QUIT);
    const rtk_view view = rtk_glfw_view(window);
    assert_true(view.size.x == 320 && view.size.y == 200 && view.density >= 1);
    glfwTerminate();
}

RUN_TESTS(CASE(each_key_has_a_place_of_its_own_and_the_name_of_its_layout),
          CASE(a_handler_gets_all_input_but_leaves_the_games_callbacks_and_pointer))
