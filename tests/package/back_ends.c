/* A program on the OpenGL and GLFW back ends, in the common subset of C11 and C++17. It needs no display. */
#include <retick/gl.h>
#include <retick/glfw.h>

#include <GLFW/glfw3.h>

#include <string.h>

static rtk_input last;
static void note_input(GLFWwindow *window, const rtk_input *input) {
    (void)window;
    last = *input;
}
RTK_GLFW_HANDLER(note_input);

int main(void) {
    static rtk_gl_desc desc;
    rtk_gl_painter *painter;
    rtk_error error;
    desc.get_function = glfwGetProcAddress;
    const bool is_refused =
        !rtk_gl_painter_create(&desc, &painter, &error) && strstr(error.message, "no OpenGL context");

    note_input_callbacks_.key(NULL, GLFW_KEY_LEFT, 0, GLFW_PRESS, 0);
    return !(is_refused && last.key == RTK_KEY_LEFT);
}
