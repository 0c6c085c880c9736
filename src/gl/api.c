#include "gl/api.h"

#include "base/support.h"

#include <stdlib.h>

/* The version's text begins with "MAJOR.MINOR", or on ES with "OpenGL ES MAJOR.MINOR". */
static bool check_version(rtk_gl_api *gl, rtk_error *error) {
    static const char es_prefix[] = "OpenGL ES ";
    const char *version = gl->GetString ? (const char *)gl->GetString(GL_VERSION) : NULL;
    if (!version) return rtk_fail(error, RTK_ERROR_MISUSE, "no OpenGL context is current");
    gl->is_es = strncmp(version, es_prefix, strlen(es_prefix)) == 0;

    char *rest;
    const long major = strtol(gl->is_es ? version + strlen(es_prefix) : version, &rest, 10);
    const long minor = *rest == '.' ? strtol(rest + 1, NULL, 10) : 0;
    const bool is_new_enough = major > 3 || (major == 3 && (gl->is_es || minor >= 3));
    return is_new_enough ||
           rtk_fail(error, RTK_ERROR_SYSTEM,
                    "drawing needs OpenGL 3.3 or OpenGL ES 3.0, and the context has %s", version);
}

typedef struct {
    rtk_gl_function (*get_function)(const char *name);
    const char *missing; /* the last function that was not found */
} function_finder;

static rtk_gl_function find(function_finder *finder, const char *name) {
    const rtk_gl_function function = finder->get_function(name);
    if (!function) finder->missing = name;
    return function;
}

bool rtk_gl_api_load(rtk_gl_api *gl, rtk_gl_function (*get_function)(const char *name), rtk_error *error) {
    function_finder finder = {get_function, NULL};
    *gl = (rtk_gl_api){0};

/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define LOAD(result, name, parameters) gl->name = (result(RTK_GL_CALL *) parameters)find(&finder, "gl" #name);
    RTK_GL_COMMON_FUNCTIONS(LOAD)
    if (!check_version(gl, error)) return false;
    if (!gl->is_es) {
        RTK_GL_DESKTOP_FUNCTIONS(LOAD)
    }
#undef LOAD

    return !finder.missing || rtk_fail(error, RTK_ERROR_SYSTEM, "OpenGL's %s was not found", finder.missing);
}

GLuint rtk_gl_get(const rtk_gl_api *gl, GLenum setting) {
    GLint value = 0;
    gl->GetIntegerv(setting, &value);
    return (GLuint)value;
}
