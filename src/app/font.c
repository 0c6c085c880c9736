#include "app/font.h"

#include <retick/math.h>

#include <stdlib.h>

/* Glyphs are paths in a subset of SVG's notation, on a grid where a line is 24 high. Letters span x
 * from 0 to 8. Capitals start at y = 2, small letters at 6; the baseline is 16 and descenders reach 20.
 * A path that ends in Z is convex, and is filled. */
#define BOWL_RIGHT "M0 9Q1 6 4 6Q8 6 8 11Q8 16 4 16Q1 16 0 13"
#define BOWL_LEFT "M8 9Q7 6 4 6Q0 6 0 11Q0 16 4 16Q7 16 8 13"
#define RING "M4 2Q8 2 8 7V11Q8 16 4 16Q0 16 0 11V7Q0 2 4 2"
#define CAPITAL_P "M0 16V2H4Q8 2 8 6Q8 10 4 10H0"
#define CAPITAL_S "M7.5 4Q6.5 2 4 2Q.3 2 .3 5.3Q.3 7.8 4 8.8Q8 9.8 8 12.5Q8 16 4 16Q1 16 0 13.5"

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): paths are joined from parts */
static const char *const paths[128] = {
    [1] = "M0 3.5L9.5 9L0 14.5Z",
    [2] = "M0 4H2V14H0ZM6 4H8V14H6Z",
    [3] = "M8 3.5L-1.5 9L8 14.5Z",
    [4] = "M4.5 5L-1.5 9L4.5 14ZM8.5 4.5H9.5V14H8.5Z",
    [5] = "M3.5 5L9.5 9L3.5 14ZM-1.5 4.5H-.5V14H-1.5Z",
    [6] = "M-2.5 4.5V13.5M4 5L-1 9L4 13ZM10.5 5L5.5 9L10.5 13Z",
    [7] = "M10.5 4.5V13.5M4 5L9 9L4 13ZM-2.5 5L2.5 9L-2.5 13Z",
    [8] = "M4 5.5Q7.2 5.8 7.5 9Q7.2 12.2 4 12.5Q.8 12.2 .5 9Q.8 5.8 4 5.5Z",
    ['!'] = "M4 2V11M4 15.4V16",
    ['"'] = "M2 2V6M6 2V6",
    ['#'] = "M3 3L1.5 15M6.5 3L5 15M0 6.5H8.5M-.5 11.5H8",
    ['$'] = CAPITAL_S "M4 0V18",
    ['%'] = "M8 3L0 15M1.5 2Q3 2 3 4Q3 6 1.5 6Q0 6 0 4Q0 2 1.5 2M6.5 12Q8 12 8 14Q8 16 6.5 16Q5 16 5 14Q5 12 "
            "6.5 12",
    ['&'] = "M8.5 16L2 7Q0 2 3.5 2Q6 2 6 4.5Q6 6 3 8.5Q0 10.5 0 12.5Q0 16 3.5 16Q7.5 16 8 10",
    ['\''] = "M4 2V6",
    ['('] = "M6 0Q2 4 2 9.5Q2 15 6 19",
    [')'] = "M2 0Q6 4 6 9.5Q6 15 2 19",
    ['*'] = "M4 4V13M0 6.3L8 10.7M8 6.3L0 10.7",
    ['+'] = "M4 6V14M0 10H8",
    [','] = "M4.3 15L3 19",
    ['-'] = "M1 10H7",
    ['.'] = "M3.7 15.3H4.3V16H3.7Z",
    ['/'] = "M7.5 1L.5 18",
    ['0'] = RING "M4 8V10",
    ['1'] = "M.5 4.5L4 2V16M0 16H8",
    ['2'] = "M0 4.5Q1 2 4 2Q7.7 2 7.7 5.5Q7.7 8 4 11.5L0 16H8",
    ['3'] = "M.3 3.8Q1.5 2 4 2Q7.5 2 7.5 5.3Q7.5 8.6 3 8.6Q8 8.6 8 12.3Q8 16 4 16Q1 16 0 14",
    ['4'] = "M6 16V2L-.3 12H8.5",
    ['5'] = "M7.3 2H1L.5 8.5Q2 7.5 4 7.5Q8 7.5 8 11.7Q8 16 3.8 16Q1 16 0 14.3",
    ['6'] = "M6.5 2Q0 2 0 10V11.5Q0 16 4 16Q8 16 8 11.7Q8 7.7 4.2 7.7Q1 7.7 0 10.5",
    ['7'] = "M0 2H8L2.7 16",
    ['8'] = "M4 8.6Q.5 8 .5 5.2Q.5 2 4 2Q7.5 2 7.5 5.2Q7.5 8 4 8.6Q0 9.3 0 12.4Q0 16 4 16Q8 16 8 12.4Q8 9.3 "
            "4 8.6",
    ['9'] = "M1.5 16Q8 16 8 8V6.5Q8 2 4 2Q0 2 0 6.3Q0 10.3 3.8 10.3Q7 10.3 8 7.5",
    [':'] = "M3.7 15.3H4.3V16H3.7ZM3.7 7H4.3V7.7H3.7Z",
    [';'] = "M4.3 15L3 19M3.7 7H4.3V7.7H3.7Z",
    ['<'] = "M8 5.5L0 10L8 14.5",
    ['='] = "M0 7.5H8M0 12.5H8",
    ['>'] = "M0 5.5L8 10L0 14.5",
    ['?'] = "M.5 4Q1.5 2 4 2Q7.5 2 7.5 5Q7.5 7 5.5 8.2Q4 9 4 11M4 15.4V16",
    ['@'] = "M6.5 18Q-.5 19 -.5 10Q-.5 2.5 4.5 2.5Q8.5 2.5 8.5 7V13H6Q3 13 3 10Q3 7 6 7H8.5",
    ['A'] = "M-.3 16L4 2L8.3 16M1.3 11.5H6.7",
    ['B'] = "M0 2V16H4Q8 16 8 12.3Q8 8.6 4 8.6H0M4 8.6Q7.5 8.6 7.5 5.3Q7.5 2 4 2H0",
    ['C'] = "M8 4Q7 2 4.5 2Q0 2 0 7V11Q0 16 4.5 16Q7 16 8 14",
    ['D'] = "M0 2V16H3Q8 16 8 11V7Q8 2 3 2H0",
    ['E'] = "M8 2H0V16H8M0 8.7H6.5",
    ['F'] = "M8 2H0V16M0 9H6.5",
    ['G'] = "M7.7 4Q6.7 2 4.3 2Q0 2 0 7V11Q0 16 4.3 16Q6.7 16 8 14.5V9.5H4.5",
    ['H'] = "M0 2V16M8 2V16M0 8.7H8",
    ['I'] = "M.7 2H7.3M4 2V16M.7 16H7.3",
    ['J'] = "M2.5 2H8V12Q8 16 4 16Q1 16 0 13.5",
    ['K'] = "M0 2V16M7.7 2L0 10.5M2.7 7.8L8.3 16",
    ['L'] = "M0 2V16H8",
    ['M'] = "M0 16V2L4 10.5L8 2V16",
    ['N'] = "M0 16V2L8 16V2",
    ['O'] = RING,
    ['P'] = CAPITAL_P,
    ['Q'] = RING "M4.5 15L8 19",
    ['R'] = CAPITAL_P "M4 10L8.2 16",
    ['S'] = CAPITAL_S,
    ['T'] = "M-.5 2H8.5M4 2V16",
    ['U'] = "M0 2V12Q0 16 4 16Q8 16 8 12V2",
    ['V'] = "M-.3 2L4 16L8.3 2",
    ['W'] = "M-.7 2L1.3 16L4 7L6.7 16L8.7 2",
    ['X'] = "M0 2L8 16M8 2L0 16",
    ['Y'] = "M-.3 2L4 10L8.3 2M4 10V16",
    ['Z'] = "M0 2H8L0 16H8",
    ['['] = "M6.5 0H2.5V19H6.5",
    ['\\'] = "M.5 1L7.5 18",
    [']'] = "M1.5 0H5.5V19H1.5",
    ['^'] = "M.5 8L4 2L7.5 8",
    ['_'] = "M-1 19H9",
    ['`'] = "M2.5 1L5 4",
    ['a'] = "M1 7Q2.3 6 4.3 6Q8 6 8 9.5V16M8 10.5H4Q0 10.5 0 13.3Q0 16 3.3 16Q6.5 16 8 13",
    ['b'] = "M0 1.5V16" BOWL_RIGHT,
    ['c'] = "M7.7 7.3Q6.5 6 4.5 6Q0 6 0 11Q0 16 4.5 16Q6.5 16 7.7 14.7",
    ['d'] = "M8 1.5V16" BOWL_LEFT,
    ['e'] = "M0 10.7H8Q8 6 4 6Q0 6 0 11Q0 16 4.4 16Q6.3 16 7.5 15",
    ['f'] = "M8 1.7H6Q3 1.7 3 5V16M0 6.5H7.5",
    ['g'] = "M8 6V16.5Q8 20 4 20Q2 20 1 19.3" BOWL_LEFT,
    ['h'] = "M0 1.5V16M0 9Q1.5 6 4.5 6Q8 6 8 9.5V16",
    ['i'] = "M1 6H4V16M0 16H8M4 1.5V2",
    ['j'] = "M1.5 6H5.5V17Q5.5 20 2.5 20H.5M5.5 1.5V2",
    ['k'] = "M0 1.5V16M7.3 6L0 12.3M3 10L8 16",
    ['l'] = "M.5 1.7H4V13Q4 16 6.5 16H8",
    ['m'] = "M0 16V6M0 8Q1 6 2.3 6Q4 6 4 8.5V16M4 8Q5 6 6.3 6Q8 6 8 8.5V16",
    ['n'] = "M0 6V16M0 9Q1.5 6 4.5 6Q8 6 8 9.5V16",
    ['o'] = "M4 6Q8 6 8 11Q8 16 4 16Q0 16 0 11Q0 6 4 6",
    ['p'] = "M0 6V20" BOWL_RIGHT,
    ['q'] = "M8 6V20" BOWL_LEFT,
    ['r'] = "M1.3 6V16M1.3 10Q2.5 6 5.7 6Q7 6 8 6.7",
    ['s'] = "M7.2 7Q6 6 4 6Q.5 6 .5 8.4Q.5 10.3 4 10.9Q7.7 11.5 7.7 13.5Q7.7 16 4 16Q1.5 16 .3 14.8",
    ['t'] = "M3 2.7V13Q3 16 6 16H7.7M0 6H7.7",
    ['u'] = "M8 6V16M8 13Q6.5 16 3.5 16Q0 16 0 12.5V6",
    ['v'] = "M0 6L4 16L8 6",
    ['w'] = "M-.7 6L1.5 16L4 8.5L6.5 16L8.7 6",
    ['x'] = "M.3 6L7.7 16M7.7 6L.3 16",
    ['y'] = "M0 6L4.2 16M8 6L3.5 18Q2.7 20 .5 20",
    ['z'] = "M.5 6H7.5L.3 16H7.7",
    ['{'] = "M7 0Q4 0 4 3V6.5Q4 9.5 1 9.5Q4 9.5 4 12.5V16Q4 19 7 19",
    ['|'] = "M4 0V20",
    ['}'] = "M1 0Q4 0 4 3V6.5Q4 9.5 7 9.5Q4 9.5 4 12.5V16Q4 19 1 19",
    ['~'] = "M0 11Q2 7.5 4 10Q6 12.5 8 9",
    [RTK_GLYPH_UNKNOWN] = "M0 3H8V16H0V3"};
/* NOLINTEND(bugprone-suspicious-missing-comma) */

enum { CURVE_STEPS = 6, MAX_EDGES = 96 };
#define LINE_HEIGHT 24.0f
#define TOP_SPACE 2.5f

typedef struct {
    rtk_vec2 from, to;
    bool filled;
} edge;

typedef struct {
    float unit, stroke, center;
    bool is_icon;
    edge edges[MAX_EDGES];
    int count;
} outline;

int rtk_font_advance(int size) { return (size * 13 + 12) / 24; }

/* Moves a stroke's centre so that the stroke begins on a pixel's edge. */
static float snap(const outline *shape, float at) {
    return roundf(at - shape->stroke / 2) + shape->stroke / 2;
}

/* Stems and the main horizontals are snapped, and what lies between them stretched to fit. */
static rtk_vec2 to_pixels(const outline *shape, rtk_vec2 at) {
    const float unit = shape->unit, middle = snap(shape, shape->center);
    if (shape->is_icon) return (rtk_vec2){shape->center + (at.x - 4) * unit, (at.y + 3) * unit};
    const float cap = snap(shape, (2 + TOP_SPACE) * unit), small = snap(shape, (6 + TOP_SPACE) * unit);
    const float base = snap(shape, (16 + TOP_SPACE) * unit);
    const float y = at.y < 6 ? rtk_lerp(cap, small, (at.y - 2) / 4) : rtk_lerp(small, base, (at.y - 6) / 10);
    return (rtk_vec2){middle + (at.x - 4) / 4 * floorf(4 * unit + 0.4f), y};
}

static void add_edge(outline *shape, rtk_vec2 from, rtk_vec2 to) {
    if (shape->count < MAX_EDGES)
        shape->edges[shape->count++] = (edge){to_pixels(shape, from), to_pixels(shape, to), false};
}

/* Not strtof, whose decimal point depends on the locale. */
static float read_number(const char **text) {
    char *end;
    while (**text == ' ') ++*text;
    const float sign = **text == '-' ? (++*text, -1.0f) : 1.0f;
    float value = (float)strtol(*text, &end, 10);
    if (*end == '.') {
        value += (float)(end[1] - '0') / 10;
        end += 2;
    }
    *text = end;
    return sign * value;
}

static rtk_vec2 read_point(const char **text) {
    const float x = read_number(text);
    return (rtk_vec2){x, read_number(text)};
}

static void add_curve(outline *shape, rtk_vec2 from, rtk_vec2 control, rtk_vec2 to) {
    rtk_vec2 last = from;
    for (int i = 1; i <= CURVE_STEPS; i++) {
        const float t = (float)i / CURVE_STEPS;
        const rtk_vec2 next =
            rtk_vec2_lerp(rtk_vec2_lerp(from, control, t), rtk_vec2_lerp(control, to, t), t);
        add_edge(shape, last, next);
        last = next;
    }
}

static void trace(outline *shape, const char *path) {
    rtk_vec2 pen = {0, 0}, start = pen;
    int contour = 0;
    while (path && *path) {
        const char command = *path++;
        const rtk_vec2 from = pen, control = command == 'Q' ? read_point(&path) : pen;
        switch (command) {
        case 'H': pen.x = read_number(&path); break;
        case 'V': pen.y = read_number(&path); break;
        case 'Z': pen = start; break;
        default: pen = read_point(&path); break;
        }
        if (command == 'M') {
            start = pen;
            contour = shape->count;
        } else if (command == 'Q') {
            add_curve(shape, from, control, pen);
        } else {
            add_edge(shape, from, pen);
        }
        for (int i = contour; command == 'Z' && i < shape->count; i++) shape->edges[i].filled = true;
    }
}

static float coverage(const outline *shape, rtk_vec2 at) {
    float nearest = INFINITY;
    bool inside = false;
    for (const edge *e = shape->edges; e < shape->edges + shape->count; e++) {
        const rtk_vec2 along = rtk_vec2_sub(e->to, e->from), offset = rtk_vec2_sub(at, e->from);
        const float t = rtk_clamp(rtk_vec2_dot(offset, along) / rtk_vec2_dot(along, along), 0, 1);
        const rtk_vec2 away = rtk_vec2_step(offset, along, -t);
        nearest = rtk_minf(nearest, rtk_vec2_dot(away, away));
        if (e->filled && (e->from.y > at.y) != (e->to.y > at.y))
            inside ^= offset.x < offset.y * along.x / along.y;
    }
    return inside ? 1 : rtk_clamp(shape->stroke / 2 + 0.5f - sqrtf(nearest), 0, 1);
}

void rtk_font_rasterise(int glyph, int size, uint8_t *pixels, size_t stride) {
    const int width = rtk_font_advance(size) + 2 * rtk_font_margin(size);
    const float unit = (float)size / LINE_HEIGHT;
    outline shape = {.unit = unit,
                     .stroke = rtk_maxf(1.1f, 1.9f * unit),
                     .center = (float)width / 2,
                     .is_icon = glyph < ' '};
    trace(&shape, paths[glyph]);
    for (int y = 0; y < size; y++, pixels += stride)
        for (int x = 0; x < width; x++)
            pixels[x] = (uint8_t)(255 * coverage(&shape, (rtk_vec2){(float)x + 0.5f, (float)y + 0.5f}));
}
