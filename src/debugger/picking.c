/* Picking and ringing, through the game's own projection.
 *
 * A *spot* is something on the screen. An entity is one. In any other row, each nested struct that has a
 * position is one too, such as each ball in the array of a game that is one plain struct. So is
 * each cell of a lattice. The spots near a click are in order of distance, and the nearest cell comes last.
 * One pass finds both the first of them and the one after the last pick, so none need be kept. */
#include "debugger/picking.h"

#include "inspect/position.h"
#include "state/regions.h"
#include "state/walk.h"

/* In units of the design. */
enum { PICK_RADIUS = 24, RADIUS_OVER_CELLS = 8, RING_RADIUS = 13, SAME_CLICK = 4 };

typedef struct {
    bool exists, is_nested;
    uint32_t region;
    size_t row;
    rtk_field_entry first_axis;
    float distance;
    size_t number; /* which tells spots at one distance apart */
} spot;

typedef struct {
    const rtk_sim *sim;
    const rtk_view *view;
    rtk_vec2 click;
    float radius;
    size_t tried, near;
    spot last_pick;
    spot cell, nearest, next;
} search;

static bool comes_before(const spot *a, const spot *b) {
    return a->distance != b->distance ? a->distance < b->distance : a->number < b->number;
}

static void add_near_spot(search *pick, spot candidate) {
    pick->near++;
    if (!pick->nearest.exists || comes_before(&candidate, &pick->nearest)) pick->nearest = candidate;
    if (pick->last_pick.exists && comes_before(&pick->last_pick, &candidate) &&
        (!pick->next.exists || comes_before(&candidate, &pick->next)))
        pick->next = candidate;
}

/* Whether the position is drawn within the radius, and how far from the click. */
static bool is_near(const search *pick, rtk_vec3 position, float *distance) {
    rtk_vec2 pixel;
    if (!pick->view->project(pick->view->user, position, &pixel)) return false;
    if (fabsf(pixel.x - pick->click.x) >= pick->radius) return false; /* as most are, which saves the root */
    *distance = rtk_vec2_distance(pixel, pick->click);
    return *distance < pick->radius;
}

/* Tries that position in each row of the region. */
static void try_rows(search *pick, uint32_t index, const rtk_position_leaves *position, bool is_nested) {
    const rtk_region region = rtk_sim_region(pick->sim, index);
    for (size_t row = 0, count = position->count ? rtk_row_count(&region) : 0; row < count; row++) {
        float distance;
        pick->tried++;
        if (is_near(pick, rtk_position_load(position, (const uint8_t *)region.data + row * region.type->size),
                    &distance))
            add_near_spot(pick,
                          (spot){true, is_nested, index, row, position->axes[0], distance, pick->tried});
    }
}

/* A struct whose position is that of a struct within it is no spot of its own. */
static bool owns_position(const rtk_type *type, size_t start, const rtk_position_leaves *position) {
    rtk_walk walk;
    if (!position->count || !rtk_walk_to(&walk, type, position->axes[0].offset - start)) return false;
    for (size_t depth = walk.depth; depth > 0; depth--)
        if (rtk_nested_position(walk.levels[depth].type, 0).count) return false;
    return true;
}

static void try_nested(search *pick, uint32_t index, const rtk_type *type) {
    rtk_walk walk;
    for (rtk_walk_values(&walk, type); rtk_walk_next(&walk);) {
        /* The walk enters each struct at its first field, maybe several at once. */
        for (size_t depth = walk.depth;
             depth > 0 && rtk_walk_field_at(&walk, depth) == walk.levels[depth].type->fields; depth--) {
            const rtk_position_leaves position =
                rtk_nested_position(walk.levels[depth].type, walk.levels[depth].start);
            if (owns_position(walk.levels[depth].type, walk.levels[depth].start, &position))
                try_rows(pick, index, &position, true);
        }
    }
}

/* A projection cannot be inverted, so this tries every cell. The radius shrinks to the nearest. */
static void try_cells(search *pick, uint32_t index) {
    const rtk_extents cells = rtk_sim_extents(pick->sim, index);
    for (size_t row = 0, count = (size_t)cells.width * cells.height * cells.depth; row < count; row++) {
        float distance;
        if (!is_near(pick, rtk_cell_center(cells, row), &distance)) continue;
        pick->radius = distance;
        pick->cell = (spot){.exists = true, .region = index, .row = row, .distance = INFINITY};
    }
}

static void try_entities(search *pick, uint32_t index) {
    const rtk_region region = rtk_sim_region(pick->sim, index);
    if (rtk_is_lattice(rtk_sim_extents(pick->sim, index))) return;
    const rtk_position_leaves position = rtk_region_position(pick->sim, index);
    if (!region.handles) try_nested(pick, index, region.type);
    if (region.handles || owns_position(region.type, 0, &position)) try_rows(pick, index, &position, false);
}

static void select_spot(rtk_selection *selection, const spot *chosen) {
    rtk_select_row(selection, chosen->region, chosen->row);
    if (rtk_is_lattice(rtk_sim_extents(selection->sim, chosen->region))) return;

    /* The ring goes by the selected field, which may be another spot's in the same row. */
    const rtk_position_leaves ringed = rtk_place_position_leaves(selection->sim, &selection->place);
    if (!chosen->is_nested && ringed.axes[0].offset == chosen->first_axis.offset) return;
    rtk_select_entry(selection, chosen->first_axis);
    selection->is_field_news = true;
}

void rtk_pick(rtk_picker *picker, rtk_selection *selection, const rtk_ui *ui, const rtk_view *view,
              rtk_error *answer) {
    if (!view->project) return;
    const int64_t tick = rtk_timeline_tick(selection->timeline);
    const bool goes_on = picker->rank && picker->tick == tick &&
                         rtk_places_share_row(&picker->picked, &selection->place) &&
                         rtk_vec2_distance(picker->click, ui->click) <= SAME_CLICK * ui->unit;
    search pick = {.sim = selection->sim,
                   .view = view,
                   .click = goes_on ? picker->click : ui->click,
                   .radius = PICK_RADIUS * ui->unit,
                   .last_pick = {.exists = goes_on, .distance = picker->distance, .number = picker->number}};
    for (uint32_t i = 0; i < rtk_sim_own_region_count(selection->sim); i++) try_cells(&pick, i);
    /* Some cell is always close by, so an entity that stands on the cells need not be closer. */
    pick.radius = rtk_maxf(pick.radius, RADIUS_OVER_CELLS * ui->unit);
    for (uint32_t i = 0; i < rtk_sim_own_region_count(selection->sim); i++) try_entities(&pick, i);
    if (pick.cell.exists) add_near_spot(&pick, pick.cell);
    if (!pick.near) return;

    const spot *chosen = pick.next.exists ? &pick.next : &pick.nearest;
    const rtk_place before = selection->place;
    select_spot(selection, chosen);
    const size_t rank = pick.next.exists ? RTK_MIN(picker->rank + 1, pick.near) : 1;
    *picker = (rtk_picker){pick.click, tick, selection->place, rank, chosen->distance, chosen->number};

    /* What was selected already counts as picked, so that the click reaches what lies under it. */
    if (!goes_on && pick.near > 1 && rtk_places_share_row(&before, &selection->place) &&
        before.offset == selection->place.offset) {
        rtk_pick(picker, selection, ui, view, answer);
        return;
    }
    *answer = (rtk_error){0};
    if (pick.near > 1)
        rtk_fail(answer, RTK_OK, "This is %zu of %zu here. Click again for the next.", rank, pick.near);
}

static void draw_circle(const rtk_ui *ui, rtk_vec2 center, float thickness, rtk_color color) {
    enum { SIDES = 20 };
    const float radius = RING_RADIUS * ui->unit;
    rtk_vec2 from = {center.x + radius, center.y};
    for (int side = 1; side <= SIDES; side++) {
        const rtk_vec2 to =
            rtk_vec2_step(center, rtk_vec2_from_angle(2 * RTK_PI * (float)side / SIDES), radius);
        rtk_canvas_line(ui->canvas, from, to, thickness * ui->unit, color);
        from = to;
    }
}

void rtk_draw_ring(rtk_selection *selection, const rtk_ui *ui, const rtk_view *view, rtk_box area) {
    rtk_vec2 center;
    rtk_vec3 position;
    if (!view->project || !rtk_place_position(selection->sim, &selection->place, &position) ||
        !view->project(view->user, position, &center) || !rtk_box_contains(area, center))
        return;

    /* A dark edge, so that it shows on any picture. */
    draw_circle(ui, center, 5, RTK_COLOR_PANEL);
    draw_circle(ui, center, 2, RTK_COLOR_EVENT);
}
