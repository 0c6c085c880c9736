/* GLFW's keys as Retick's. Both name a key by its place on a US keyboard, but number the places differently.
 */
#include <retick/glfw.h>

#include "base/support.h"
#include "canvas/utf8.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

/* Keys that follow one another in both numberings. A plain number is a USB HID usage that rtk_key does not
 * name. */
static const struct {
    int first, last; /* GLFW's */
    int key;         /* Retick's for `first` */
} runs[] = {
#define ONE(glfw_key, key) \
    { glfw_key, glfw_key, key }
    {GLFW_KEY_A, GLFW_KEY_Z, RTK_KEY_A},
    {GLFW_KEY_1, GLFW_KEY_9, RTK_KEY_1},
    ONE(GLFW_KEY_0, RTK_KEY_0),
    ONE(GLFW_KEY_ENTER, RTK_KEY_ENTER),
    ONE(GLFW_KEY_ESCAPE, RTK_KEY_ESCAPE),
    ONE(GLFW_KEY_BACKSPACE, RTK_KEY_BACKSPACE),
    ONE(GLFW_KEY_TAB, RTK_KEY_TAB),
    ONE(GLFW_KEY_SPACE, RTK_KEY_SPACE),
    ONE(GLFW_KEY_MINUS, RTK_KEY_MINUS),
    ONE(GLFW_KEY_EQUAL, RTK_KEY_EQUALS),
    ONE(GLFW_KEY_LEFT_BRACKET, RTK_KEY_LEFT_BRACKET),
    ONE(GLFW_KEY_RIGHT_BRACKET, RTK_KEY_RIGHT_BRACKET),
    ONE(GLFW_KEY_BACKSLASH, 49),
    ONE(GLFW_KEY_SEMICOLON, 51),
    ONE(GLFW_KEY_APOSTROPHE, 52),
    ONE(GLFW_KEY_GRAVE_ACCENT, 53),
    ONE(GLFW_KEY_COMMA, RTK_KEY_COMMA),
    {GLFW_KEY_PERIOD, GLFW_KEY_SLASH, RTK_KEY_PERIOD},
    ONE(GLFW_KEY_CAPS_LOCK, 57),
    {GLFW_KEY_F1, GLFW_KEY_F12, RTK_KEY_F1},
    ONE(GLFW_KEY_PRINT_SCREEN, 70),
    ONE(GLFW_KEY_SCROLL_LOCK, 71),
    ONE(GLFW_KEY_PAUSE, RTK_KEY_PAUSE),
    ONE(GLFW_KEY_INSERT, RTK_KEY_INSERT),
    ONE(GLFW_KEY_HOME, RTK_KEY_HOME),
    ONE(GLFW_KEY_PAGE_UP, RTK_KEY_PAGE_UP),
    ONE(GLFW_KEY_DELETE, RTK_KEY_DELETE),
    ONE(GLFW_KEY_END, RTK_KEY_END),
    ONE(GLFW_KEY_PAGE_DOWN, RTK_KEY_PAGE_DOWN),
    {GLFW_KEY_RIGHT, GLFW_KEY_UP, RTK_KEY_RIGHT},
    ONE(GLFW_KEY_NUM_LOCK, 83),
    {GLFW_KEY_KP_DIVIDE, GLFW_KEY_KP_ENTER, 84},
    {GLFW_KEY_KP_1, GLFW_KEY_KP_9, 89},
    ONE(GLFW_KEY_KP_0, 98),
    ONE(GLFW_KEY_KP_DECIMAL, 99),
    ONE(GLFW_KEY_WORLD_1, 100),
    ONE(GLFW_KEY_MENU, 101),
    ONE(GLFW_KEY_KP_EQUAL, 103),
    {GLFW_KEY_F13, GLFW_KEY_F24, 104},
    ONE(GLFW_KEY_LEFT_CONTROL, RTK_KEY_LEFT_CONTROL),
    ONE(GLFW_KEY_LEFT_SHIFT, RTK_KEY_LEFT_SHIFT),
    {GLFW_KEY_LEFT_ALT, GLFW_KEY_LEFT_SUPER, RTK_KEY_LEFT_ALT},
    ONE(GLFW_KEY_RIGHT_CONTROL, RTK_KEY_RIGHT_CONTROL),
    ONE(GLFW_KEY_RIGHT_SHIFT, RTK_KEY_RIGHT_SHIFT),
    {GLFW_KEY_RIGHT_ALT, GLFW_KEY_RIGHT_SUPER, RTK_KEY_RIGHT_ALT},
#undef ONE
};

rtk_input rtk_glfw_key(int key, int action) {
    for (size_t i = 0; i < RTK_COUNT(runs); i++)
        if (key >= runs[i].first && key <= runs[i].last)
            return (rtk_input){.type = RTK_INPUT_KEY,
                               .key = (rtk_key)(runs[i].key + key - runs[i].first),
                               .down = action != GLFW_RELEASE,
                               .repeat = action == GLFW_REPEAT};
    return (rtk_input){.type = RTK_INPUT_OTHER};
}

static int glfw_key_of(rtk_key key) {
    for (size_t i = 0; i < RTK_COUNT(runs); i++) {
        const int offset = (int)key - runs[i].key;
        if (offset >= 0 && offset <= runs[i].last - runs[i].first) return runs[i].first + offset;
    }
    return GLFW_KEY_UNKNOWN;
}

uint32_t rtk_glfw_key_character(rtk_key key) {
    /* A key that this keyboard lacks has no scancode, and GLFW reports an error if it is asked for its name.
     */
    const int glfw_key = glfw_key_of(key);
    if (glfw_key == GLFW_KEY_UNKNOWN || glfwGetKeyScancode(glfw_key) < 0) return 0;

    const char *name = glfwGetKeyName(glfw_key, 0);
    return name && *name ? rtk_utf8_read(&name) : 0;
}
