#include "renderer.h"

#define GLFW_INCLUDE_GLCOREARB
#include <GLFW/glfw3.h>

/* A larger game would use a loader such as glad. Retick's painter needs none, and works beside any. */
/* clang-format off */
#define FUNCTIONS(X) \
    X(ATTACHSHADER, AttachShader) X(BINDBUFFER, BindBuffer) X(BINDVERTEXARRAY, BindVertexArray) \
    X(BLENDFUNCSEPARATE, BlendFuncSeparate) X(BUFFERDATA, BufferData) X(CLEAR, Clear) \
    X(CLEARCOLOR, ClearColor) X(COMPILESHADER, CompileShader) X(CREATEPROGRAM, CreateProgram) \
    X(CREATESHADER, CreateShader) X(DEPTHMASK, DepthMask) X(DISABLE, Disable) X(DRAWARRAYS, DrawArrays) \
    X(ENABLE, Enable) X(ENABLEVERTEXATTRIBARRAY, EnableVertexAttribArray) X(GENBUFFERS, GenBuffers) \
    X(GENVERTEXARRAYS, GenVertexArrays) X(GETPROGRAMIV, GetProgramiv) \
    X(GETUNIFORMLOCATION, GetUniformLocation) X(LINKPROGRAM, LinkProgram) X(SHADERSOURCE, ShaderSource) \
    X(UNIFORM1F, Uniform1f) X(UNIFORM3FV, Uniform3fv) X(UNIFORMMATRIX4FV, UniformMatrix4fv) \
    X(USEPROGRAM, UseProgram) X(VERTEXATTRIBIPOINTER, VertexAttribIPointer) \
    X(VERTEXATTRIBPOINTER, VertexAttribPointer) X(VIEWPORT, Viewport)
/* clang-format on */
#define DECLARE(TYPE, name) static PFNGL##TYPE##PROC gl##name;
#define LOAD(TYPE, name) gl##name = (PFNGL##TYPE##PROC)glfwGetProcAddress("gl" #name);
FUNCTIONS(DECLARE)

static GLuint program;
static vertex pending[3 * 8192];
static size_t pending_count;

/* Light comes from above. The water dims what is deep and what is far. */
static const char vertex_shader[] =
    "#version 330 core\n"
    "layout(location = 0) in vec3 position;\n"
    "layout(location = 1) in vec3 normal;\n"
    "layout(location = 2) in uint packed_color;\n"
    "uniform mat4 world_to_clip;\n"
    "uniform vec3 eye;\n"
    "out vec4 color;\n"
    "out vec3 ripple_color;\n"
    "out vec2 footprint;\n"
    "void main() {\n"
    "    gl_Position = world_to_clip * vec4(position, 1);\n"
    "    color = vec4(uvec4(packed_color) >> uvec4(24, 16, 8, 0) & 255u) / 255.0;\n"
    "    footprint = position.xz;\n"
    "    ripple_color = vec3(0);\n"
    "    if (normal == vec3(0)) return;\n"
    "    vec3 facing = normalize(normal);\n"
    "    float light = 0.78 + 0.3 * facing.y + 0.12 * facing.z + 0.02 * position.y;\n"
    "    float haze = clamp(0.2 + 0.045 * (distance(eye, position) - length(eye)), 0.0, 0.7);\n"
    "    color.rgb = mix(color.rgb * light, vec3(0.03, 0.3, 0.42), haze);\n"
    "    ripple_color = vec3(0.3, 0.38, 0.34) * max(facing.y, 0.0) * (1.0 - haze);\n"
    "}\n";

/* The net of light that ripples cast: bright where crossed, bent waves cancel. */
static const char fragment_shader[] =
    "#version 330 core\n"
    "in vec4 color;\n"
    "in vec3 ripple_color;\n"
    "in vec2 footprint;\n"
    "uniform float seconds;\n"
    "out vec4 pixel;\n"
    "void main() {\n"
    "    vec2 bent = 2.3 * footprint + 0.9 * sin(1.7 * footprint.yx + vec2(0.9, 0.7) * seconds);\n"
    "    float wave = sin(bent.x) + sin(1.2 * bent.y) + 0.6 * sin(0.8 * (bent.x + bent.y) + seconds);\n"
    "    float ripple = max(1.0 - abs(wave), 0.0);\n"
    "    pixel = color + vec4(ripple_color * ripple * ripple * ripple, 0);\n"
    "}\n";

static void attach_shader(GLenum stage, const char *source) {
    const GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 1, &source, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
}

static void make_vertex_array(void) {
    GLuint array, buffer;
    glGenVertexArrays(1, &array);
    glBindVertexArray(array);
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);

    /* NOLINTBEGIN(performance-no-int-to-ptr) */
    glVertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, sizeof(vertex), (void *)offsetof(vertex, position));
    glVertexAttribPointer(1, 3, GL_FLOAT, GL_FALSE, sizeof(vertex), (void *)offsetof(vertex, normal));
    glVertexAttribIPointer(2, 1, GL_UNSIGNED_INT, sizeof(vertex), (void *)offsetof(vertex, color));
    /* NOLINTEND(performance-no-int-to-ptr) */
    for (GLuint location = 0; location < 3; location++) glEnableVertexAttribArray(location);
}

/* These bindings are made once, since the debugger's painter leaves them as they are. */
bool renderer_start(rtk_error *error) {
    FUNCTIONS(LOAD)
    program = glCreateProgram();
    attach_shader(GL_VERTEX_SHADER, vertex_shader);
    attach_shader(GL_FRAGMENT_SHADER, fragment_shader);
    glLinkProgram(program);
    GLint is_linked = GL_FALSE;
    glGetProgramiv(program, GL_LINK_STATUS, &is_linked);
    if (!is_linked) return rtk_fail(error, RTK_ERROR_SYSTEM, "OpenGL refused the aquarium's shaders");

    glUseProgram(program);
    make_vertex_array();
    glEnable(GL_DEPTH_TEST);
    glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
    glClearColor(0.025f, 0.04f, 0.07f, 1);
    return true;
}

void renderer_begin(orbit_camera *camera, rtk_vec2 size, float seconds) {
    const rtk_box area = camera->area;
    const rtk_vec2 extent = rtk_vec2_sub(area.high, area.low);
    glViewport((GLint)area.low.x, (GLint)(size.y - area.high.y), (GLsizei)rtk_maxf(0, extent.x),
               (GLsizei)rtk_maxf(0, extent.y));
    glDisable(GL_BLEND);
    glDepthMask(GL_TRUE);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);

    glUniformMatrix4fv(glGetUniformLocation(program, "world_to_clip"), 1, GL_FALSE, camera->world_to_clip[0]);
    glUniform3fv(glGetUniformLocation(program, "eye"), 1, camera->eye);
    glUniform1f(glGetUniformLocation(program, "seconds"), seconds);
}

static void draw_pending(void) {
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(pending_count * sizeof(vertex)), pending, GL_STREAM_DRAW);
    glDrawArrays(GL_TRIANGLES, 0, (GLsizei)pending_count);
    pending_count = 0;
}

void renderer_triangle(vertex a, vertex b, vertex c) {
    if (pending_count == sizeof pending / sizeof *pending) draw_pending();
    pending[pending_count++] = a;
    pending[pending_count++] = b;
    pending[pending_count++] = c;
}

void renderer_begin_translucent(void) {
    draw_pending();
    glEnable(GL_BLEND);
    glDepthMask(GL_FALSE);
}

void renderer_end(void) { draw_pending(); }
