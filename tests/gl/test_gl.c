/* The OpenGL painter on a desktop context and on an ES one. It needs a display. */
#include "support.h"

#include <retick/gl.h>

#define GL_GLEXT_PROTOTYPES
#define GLFW_INCLUDE_GLCOREARB
#include <GLFW/glfw3.h>

#define STB_IMAGE_STATIC
#define STB_IMAGE_IMPLEMENTATION
#define STBI_ONLY_PNG
#include <stb_image.h>

enum { WIDTH = 61, HEIGHT = 40 }; /* rows that no alignment fits */
static const rtk_vec2 size = {WIDTH, HEIGHT};
static const rtk_gl_desc usual = {.get_function = glfwGetProcAddress};
static const char path[] = "gl.png";

static void open_context(bool is_es) {
    assert_true(glfwInit());
    glfwWindowHint(GLFW_CLIENT_API, is_es ? GLFW_OPENGL_ES_API : GLFW_OPENGL_API);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, is_es ? 0 : 3);
    if (!is_es) glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    GLFWwindow *window = glfwCreateWindow(WIDTH, HEIGHT, "test", NULL, NULL);
    assert_non_null(window);
    glfwMakeContextCurrent(window);
    assert_true((strstr((const char *)glGetString(GL_VERSION), "OpenGL ES") != NULL) == is_es);
    glClearColor(0, 0, 1, 1);
    glClear(GL_COLOR_BUFFER_BIT);
}

static void use_a_program(bool is_es) {
    const GLuint program = glCreateProgram();
    for (int i = 0; i < 2; i++) {
        const char *source[] = {is_es ? "#version 300 es\n" : "#version 330 core\n", "void main() {}"};
        const GLuint shader = glCreateShader(i ? GL_VERTEX_SHADER : GL_FRAGMENT_SHADER);
        glShaderSource(shader, 2, source, NULL);
        glCompileShader(shader);
        glAttachShader(program, shader);
    }
    glLinkProgram(program);
    glUseProgram(program);
}

static void bind_the_games_objects(void) {
    GLuint array, buffers[3], texture, sampler, framebuffer;
    glGenVertexArrays(1, &array);
    glBindVertexArray(array);
    glGenBuffers(3, buffers);
    glBindBuffer(GL_ARRAY_BUFFER, buffers[0]);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, buffers[1]);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffers[2]);
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glGenSamplers(1, &sampler);
    glBindSampler(0, sampler); /* it wants mipmaps, which the atlas lacks */
    glActiveTexture(GL_TEXTURE3);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
}

/* Each of these would spoil the picture if the painter left it so. */
static void set_odd_state(bool is_es) {
    static const GLenum layouts[] = {GL_PACK_ALIGNMENT,   GL_PACK_ROW_LENGTH,   GL_PACK_SKIP_ROWS,
                                     GL_PACK_SKIP_PIXELS, GL_UNPACK_ALIGNMENT,  GL_UNPACK_ROW_LENGTH,
                                     GL_UNPACK_SKIP_ROWS, GL_UNPACK_SKIP_PIXELS};
    static const GLenum capabilities[] = {GL_CULL_FACE, GL_DEPTH_TEST, GL_STENCIL_TEST, GL_SCISSOR_TEST,
                                          GL_RASTERIZER_DISCARD};
    use_a_program(is_es);
    bind_the_games_objects();
    for (size_t i = 0; i < COUNT(layouts); i++) glPixelStorei(layouts[i], 8);
    for (size_t i = 0; i < COUNT(capabilities); i++) glEnable(capabilities[i]);
    glCullFace(GL_FRONT_AND_BACK);
    glDepthFunc(GL_NEVER);
    glStencilFunc(GL_NEVER, 0, 0);
    glScissor(0, 0, 1, 1);
    glViewport(1, 2, 3, 4);
    glColorMask(false, true, false, true);
    glBlendEquationSeparate(GL_MIN, GL_MAX);
    glBlendFuncSeparate(GL_ZERO, GL_DST_COLOR, GL_DST_ALPHA, GL_SRC_COLOR);
    if (!is_es) {
        glPolygonMode(GL_FRONT_AND_BACK, GL_LINE);
        glEnable(GL_COLOR_LOGIC_OP);
        glEnable(GL_FRAMEBUFFER_SRGB);
        glEnable(GL_CLIP_DISTANCE5);
        glEnablei(GL_BLEND, 1);
        glColorMaski(1, true, false, false, false);
    }
    assert_int_equal(glGetError(), GL_NO_ERROR);
}

enum { SETTING_COUNT = 0x9000 };

/* Asks for every setting there could be, and notes a digest of each. */
static void read_all_state(uint64_t digests[SETTING_COUNT], bool is_es) {
    assert_int_equal(glGetError(), GL_NO_ERROR);
    for (GLenum name = 0; name < SETTING_COUNT; name++) {
        GLint values[256] = {0};
        if (name != GL_TIMESTAMP) glGetIntegerv(name, values);
        if (!is_es && (name == GL_BLEND || name == GL_COLOR_WRITEMASK)) glGetIntegeri_v(name, 1, values + 4);
        if (name == GL_TEXTURE_BINDING_2D || name == GL_SAMPLER_BINDING) {
            glGetIntegerv(GL_ACTIVE_TEXTURE, values + 1);
            glActiveTexture(GL_TEXTURE0);
            glGetIntegerv(name, values + 2);
            glActiveTexture((GLenum)values[1]);
        }
        digests[name] = 0;
        for (int i = 0; i < 8; i++) digests[name] = rtk_mix(digests[name] + (uint32_t)values[i]);
    }
    while (glGetError() != GL_NO_ERROR) continue;
}

/* Red at the top left, half-opaque green at the bottom left, and a white disc from the atlas on the right. */
static void draw_and_save(rtk_gl_painter *painter) {
    rtk_canvas *canvas;
    rtk_mesh mesh;
    OK(rtk_canvas_create(NULL, &canvas, &error));
    rtk_canvas_box(canvas, (rtk_box){{0, 0}, {20, 10}}, 0, 0xff0000ff);
    rtk_canvas_box(canvas, (rtk_box){{0, 30}, {20, 40}}, 0, 0x00ff0080);
    OK(rtk_canvas_mesh(canvas, &mesh, &error));
    rtk_gl_painter_draw(painter, &mesh, size);

    /* The atlas changes between the two drawings. */
    rtk_canvas_clear(canvas);
    rtk_canvas_disc(canvas, (rtk_vec2){45, 15}, 12, 0xffffffff);
    OK(rtk_canvas_mesh(canvas, &mesh, &error));
    assert_true(mesh.batches[0].textured);
    rtk_gl_painter_draw(painter, &mesh, size);
    rtk_gl_painter_draw(painter, &mesh, (rtk_vec2){0, 0});
    OK(rtk_gl_painter_save(painter, path, size, &error));
    rtk_canvas_destroy(canvas);
}

static rtk_color expected_color(int x, int y) {
    if (x < 20 && y < 10) return 0xff0000ff;
    if (x < 20 && y >= 30) return 0x00807fff;
    const float distance =
        rtk_vec2_distance((rtk_vec2){(float)x + 0.5f, (float)y + 0.5f}, (rtk_vec2){45, 15});
    return distance < 10.5f ? 0xffffffff : distance > 13.5f ? 0x0000ffff : 0; /* 0 on the disc's soft edge */
}

static void check_picture(void) {
    int width, height, channels;
    uint8_t(*pixels)[WIDTH][3] = (void *)stbi_load(path, &width, &height, &channels, 3);
    assert_true(pixels && width == WIDTH && height == HEIGHT);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            const rtk_color color = expected_color(x, y);
            for (int i = 0; color && i < 3; i++)
                if (abs(pixels[y][x][i] - (int)(color >> (24 - 8 * i) & 255)) > 1)
                    fail_msg("pixel %d, %d is wrong", x, y);
        }
    stbi_image_free(pixels);
    assert_int_equal(remove(path), 0);
}

static void check_painter(bool is_es) {
    static uint64_t before[SETTING_COUNT], after[SETTING_COUNT];
    test_heap heap = {0};
    rtk_gl_painter *painter;
    open_context(is_es);
    set_odd_state(is_es);
    read_all_state(before, is_es);

    OK(rtk_gl_painter_create(&(rtk_gl_desc){glfwGetProcAddress, heap_allocator(&heap)}, &painter, &error));
    draw_and_save(painter);
    read_all_state(after, is_es);
    for (unsigned name = 0; name < SETTING_COUNT; name++)
        if (before[name] != after[name]) fail_msg("setting 0x%04x has changed", name);
    check_picture();

    rtk_gl_painter_destroy(painter);
    assert_int_equal(heap.live, 0);
    assert_int_equal(glGetError(), GL_NO_ERROR);
    glfwTerminate();
}

TEST(on_opengl_it_draws_the_right_pixels_and_leaves_all_state_alone) { check_painter(false); }
TEST(on_opengl_es_it_does_the_same) { check_painter(true); }

static const char *pretended_version;
static const GLubyte *get_pretended_version(GLenum name) {
    (void)name;
    return (const GLubyte *)pretended_version;
}
static rtk_gl_function find_only_get_string(const char *name) {
    return strcmp(name, "glGetString") == 0 ? (rtk_gl_function)get_pretended_version : NULL;
}

TEST(a_context_that_is_missing_or_too_old_is_refused) {
    const rtk_gl_desc desc = {.get_function = find_only_get_string};
    rtk_gl_painter *painter;
    FAILS(rtk_gl_painter_create(&(rtk_gl_desc){0}, &painter, &error), RTK_ERROR_ARGUMENT, "get_function");
    FAILS(rtk_gl_painter_create(&desc, &painter, &error), RTK_ERROR_MISUSE, "no OpenGL context");
    pretended_version = "3.2 Test";
    FAILS(rtk_gl_painter_create(&desc, &painter, &error), RTK_ERROR_SYSTEM, "the context has 3.2 Test");
    pretended_version = "OpenGL ES 2.0";
    FAILS(rtk_gl_painter_create(&desc, &painter, &error), RTK_ERROR_SYSTEM, "the context has OpenGL ES 2.0");
    pretended_version = "3.3";
    FAILS(rtk_gl_painter_create(&desc, &painter, &error), RTK_ERROR_SYSTEM, "was not found");
    assert_null(painter);
}

TEST(a_frame_that_cannot_be_saved_says_why) {
    rtk_gl_painter *painter;
    open_context(false);
    OK(rtk_gl_painter_create(&usual, &painter, &error));
    FAILS(rtk_gl_painter_save(painter, path, (rtk_vec2){0, NAN}, &error), RTK_ERROR_ARGUMENT, "0 by 0");
    assert_false(rtk_gl_painter_save(painter, "no/such/folder.png", size, &error));
    assert_contains(error.message, "cannot write no/such/folder.png");

    GLuint framebuffer, samples;
    glGenRenderbuffers(1, &samples);
    glBindRenderbuffer(GL_RENDERBUFFER, samples);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, 4, GL_RGBA8, WIDTH, HEIGHT);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, samples);
    FAILS(rtk_gl_painter_save(painter, path, size, &error), RTK_ERROR_MISUSE, "multisampled");
    rtk_gl_painter_destroy(painter);
    glfwTerminate();
}

RUN_TESTS(CASE(on_opengl_it_draws_the_right_pixels_and_leaves_all_state_alone),
          CASE(on_opengl_es_it_does_the_same), CASE(a_context_that_is_missing_or_too_old_is_refused),
          CASE(a_frame_that_cannot_be_saved_says_why))
