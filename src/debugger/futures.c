/* Trails are drawn as far as they have got, and a new value begins them again. So in a slow game the near
 * future follows a drag at once, and the rest grows while the pointer rests. */
#include "debugger/futures.h"

#include "controls/theme.h"
#include "inspect/trails.h"

#include <stdio.h>

/* In ticks: how far a drag looks ahead, and how long live play goes on past the ghosts before they go. */
enum { LOOK_AHEAD = 600, LINGER = 300 };
/* Trails other than the first are thinned out to about this many points in all. */
enum { MOST_DRAWN_POINTS = 4000 };

/* Choosing the futures. */

static rtk_timeline *timeline_of(const rtk_futures *futures) { return rtk_player_timeline(futures->player); }

void rtk_futures_clear(rtk_futures *futures) {
    rtk_trails_destroy(futures->ghosts);
    rtk_trails_destroy(futures->trails);
    *futures = (rtk_futures){.player = futures->player};
}

void rtk_futures_show(rtk_futures *futures, rtk_trails *ghosts) {
    rtk_futures_clear(futures);
    futures->ghosts = ghosts;
    futures->branch = rtk_timeline_active_branch(timeline_of(futures));
    if (ghosts) rtk_trails_span(ghosts, &futures->first, &futures->last);
    futures->first = RTK_MAX(futures->first, rtk_timeline_base(timeline_of(futures)));
}

bool rtk_futures_begin_change(rtk_futures *futures, const char *place, rtk_error *error) {
    const int64_t tick = rtk_timeline_tick(timeline_of(futures));
    const rtk_trails_desc desc = {tick, RTK_MIN(tick + LOOK_AHEAD, rtk_timeline_end(timeline_of(futures))),
                                  .selected = place};
    rtk_trails *ghosts;
    if (!rtk_trails_create(timeline_of(futures), &desc, &ghosts, error)) return false;

    rtk_futures_show(futures, ghosts);
    futures->last = desc.last;
    snprintf(futures->place, sizeof futures->place, "%s", place);
    return true;
}

/* The trails of the value before stay until the next work replaces them, so that no frame is without any. */
void rtk_futures_try(rtk_futures *futures, const char *value) {
    futures->is_stale |= strcmp(futures->value, value) != 0;
    snprintf(futures->value, sizeof futures->value, "%s", value);
}

void rtk_futures_keep_change(rtk_futures *futures) {
    futures->branch = rtk_timeline_active_branch(timeline_of(futures));
    futures->is_stale |= !futures->trails || !rtk_trails_are_done(futures->trails);
    futures->value[0] = 0;
}

/* Simulating them. */

static int64_t rank_of(const rtk_trail_pair *pair) { return pair->trail.is_selected ? -1 : pair->parting; }

/* Keeps `drawn` in order, and drops its last if there is no room. */
static void offer_pair(rtk_futures *futures, rtk_trail_pair pair) {
    if (pair.parting < 0 && !pair.trail.is_selected) return;
    size_t at;
    RTK_BISECT(at, futures->drawn_count, rank_of(&futures->drawn[at]) <= rank_of(&pair));
    if (at == RTK_MOST_DRAWN_TRAILS) return;

    futures->drawn_count = RTK_MIN(futures->drawn_count + 1, (size_t)RTK_MOST_DRAWN_TRAILS);
    memmove(&futures->drawn[at + 1], &futures->drawn[at], (futures->drawn_count - 1 - at) * sizeof pair);
    futures->drawn[at] = pair;
}

static void choose_pairs(rtk_futures *futures) {
    futures->drawn_count = 0;
    rtk_trail_pair pair;
    for (size_t i = 0; rtk_trails_get(futures->trails, i, &pair.trail); i++) {
        pair.parting = rtk_trails_compare(futures->trails, i, futures->ghosts, &pair.ghost);
        offer_pair(futures, pair);
    }

    /* Those that are born in the old future alone have no match, and so no name in the new one. */
    for (size_t i = 0; rtk_trails_get(futures->ghosts, i, &pair.ghost); i++) {
        if (rtk_trails_find(futures->trails, futures->ghosts->paths.items[i].key)) continue;
        pair.parting = rtk_trails_compare(futures->ghosts, i, futures->trails, &pair.trail);
        pair.trail.name = pair.ghost.name;
        offer_pair(futures, pair);
    }
}

static bool begin_trails(rtk_futures *futures, rtk_error *error) {
    const char *place = *futures->place ? futures->place : NULL;
    const bool is_tried = *futures->value != 0;
    const rtk_trails_desc desc = {.first = futures->first,
                                  .last = futures->last,
                                  .selected = place,
                                  .like = futures->ghosts,
                                  .place = is_tried ? place : NULL,
                                  .value = is_tried ? futures->value : NULL};
    rtk_trails_destroy(futures->trails);
    futures->is_stale = false;
    if (rtk_trails_create(timeline_of(futures), &desc, &futures->trails, error)) return true;
    rtk_futures_clear(futures);
    return false;
}

static bool are_over(const rtk_futures *futures, const rtk_player_status *status) {
    return status->match || rtk_timeline_active_branch(timeline_of(futures)) != futures->branch ||
           futures->first > RTK_MIN(futures->last, rtk_timeline_end(timeline_of(futures))) ||
           (status->mode == RTK_MODE_LIVE && status->tick > futures->last + LINGER);
}

/* Gives a slice to one of the two futures, and leaves time for `others`. */
static bool extend(rtk_futures *futures, rtk_trails *trails, rtk_budget *budget, int others,
                   rtk_error *error) {
    if (rtk_trails_are_done(trails)) return true;
    const int64_t ns = rtk_budget_begin_slice(budget, others);
    if (!ns) return true;

    const bool has_run = rtk_trails_run(trails, ns, error);
    choose_pairs(futures);
    rtk_budget_end_slice(budget);
    return has_run;
}

bool rtk_futures_work(rtk_futures *futures, rtk_budget *budget, rtk_error *error) {
    if (!futures->ghosts) return true;
    const rtk_player_status status = rtk_player_get_status(futures->player);
    if (are_over(futures, &status)) rtk_futures_clear(futures);
    if (!futures->ghosts || status.is_seeking) return true;

    if (!futures->trails || futures->is_stale) {
        if (!rtk_budget_begin_slice(budget, 0)) return true;
        if (!begin_trails(futures, error)) return false;
        choose_pairs(futures);
    }

    /* There may be time for only one, so the one that is behind goes first. */
    const bool are_ghosts_behind = futures->ghosts->last < futures->trails->last;
    rtk_trails *behind = are_ghosts_behind ? futures->ghosts : futures->trails;
    rtk_trails *ahead = are_ghosts_behind ? futures->trails : futures->ghosts;
    return extend(futures, behind, budget, !rtk_trails_are_done(ahead), error) &&
           extend(futures, ahead, budget, 0, error);
}

/* Drawing them. */

typedef struct {
    const rtk_view *view;
    rtk_box area;
    float unit;
    rtk_canvas *canvas;
} picture;

typedef struct {
    rtk_color color;
    float width;   /* in units */
    size_t stride; /* in ticks */
    bool is_dashed;
} pen;

/* False if the trail is not in the picture at that tick. */
static bool project(const picture *scene, const rtk_trail *trail, int64_t tick, rtk_vec2 *pixel) {
    return tick >= trail->first && tick - trail->first < (int64_t)trail->count &&
           scene->view->project(scene->view->user, trail->points[tick - trail->first], pixel) &&
           rtk_box_contains(scene->area, *pixel);
}

/* A step over a third of the picture is taken for a leap, as round a world that wraps, and is left out. */
static void draw_trail(const picture *scene, const rtk_trail *trail, int64_t first, pen with) {
    const rtk_vec2 size = rtk_vec2_sub(scene->area.high, scene->area.low);
    const float shortest = 3 * scene->unit, longest = rtk_maxf(size.x, size.y) / 3;
    const int64_t end = trail->first + (int64_t)trail->count;

    rtk_vec2 from = {0, 0}, to;
    bool has_from = false, is_gap = false;
    for (int64_t tick = RTK_MAX(first, trail->first); tick < end; tick += (int64_t)with.stride) {
        if (!project(scene, trail, tick, &to)) {
            has_from = false;
            continue;
        }
        const float length = rtk_vec2_distance(from, to);
        if (has_from && length < shortest) continue;

        if (has_from && length < longest && !is_gap)
            rtk_canvas_line(scene->canvas, from, to, with.width * scene->unit, with.color);
        is_gap = with.is_dashed && has_from && !is_gap;
        has_from = true;
        from = to;
    }
}

/* A dark edge, so that it shows on any picture. */
static void draw_edged_trail(const picture *scene, const rtk_trail *trail, int64_t first, pen with) {
    pen edge = with;
    edge.color = RTK_COLOR_PANEL;
    edge.width += 2;
    draw_trail(scene, trail, first, edge);
    draw_trail(scene, trail, first, with);
}

/* At the last point that the two share, or else where one of them is at the parting. */
static void draw_parting(const picture *scene, const rtk_trail_pair *pair, bool has_label) {
    rtk_vec2 at;
    if (pair->parting < 0 || !(project(scene, &pair->trail, pair->parting - 1, &at) ||
                               project(scene, &pair->trail, pair->parting, &at) ||
                               project(scene, &pair->ghost, pair->parting, &at)))
        return;
    rtk_canvas_disc(scene->canvas, at, 6 * scene->unit, RTK_COLOR_PANEL);
    rtk_canvas_disc(scene->canvas, at, 4 * scene->unit, RTK_COLOR_EVENT);
    if (!has_label) return;

    char label[RTK_PLACE_TEXT + 40];
    snprintf(label, sizeof label, "%s parts at tick %" PRId64, pair->trail.name, pair->parting);
    const float size = 15 * scene->unit, width = rtk_canvas_text_width(scene->canvas, size, label) + size;
    const float left = rtk_maxf(scene->area.low.x, rtk_minf(at.x - width / 2, scene->area.high.x - width));
    const float y = at.y + 3 * size < scene->area.high.y ? at.y + 2 * size : at.y - 2 * size;
    rtk_canvas_box(scene->canvas, (rtk_box){{left, y - 0.7f * size}, {left + width, y + 0.7f * size}},
                   size / 4, RTK_COLOR_PANEL);
    rtk_canvas_text(scene->canvas, (rtk_vec2){left + size / 2, y}, size, RTK_ALIGN_LEFT, RTK_COLOR_EVENT,
                    "%s", label);
}

void rtk_futures_draw(const rtk_futures *futures, const rtk_view *view, rtk_box area, float unit,
                      rtk_canvas *canvas) {
    if (!view->project) return;
    const picture scene = {view, area, unit, canvas};
    size_t points = 0, labelled = 0;
    for (size_t i = 1; i < futures->drawn_count; i++)
        points += futures->drawn[i].ghost.count + futures->drawn[i].trail.count;
    while (labelled < futures->drawn_count && futures->drawn[labelled].parting < 0) labelled++;

    /* The first matters most, so it is on top. */
    for (size_t i = futures->drawn_count; i-- > 0;) {
        const rtk_trail_pair *pair = &futures->drawn[i];
        const size_t stride = i ? 1 + points / MOST_DRAWN_POINTS : 1;
        const float width = i ? 1.5f : 2;
        void (*const draw)(const picture *, const rtk_trail *, int64_t, pen) =
            i ? draw_trail : draw_edged_trail;
        if (pair->parting >= 0)
            draw(&scene, &pair->ghost, pair->parting - 1, (pen){RTK_COLOR_TEXT, width, stride, true});
        draw(&scene, &pair->trail, futures->first, (pen){RTK_COLOR_LIVE, width, stride, false});
    }
    for (size_t i = futures->drawn_count; i-- > 0;) draw_parting(&scene, &futures->drawn[i], i == labelled);
}
