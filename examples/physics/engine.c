/* Runs Chipmunk as one step of the world. The library is unchanged: retick_rewindable() has sent its malloc
 * to the heap, so its bodies, joints and cached contacts all rewind, and nothing here saves or restores them.
 */
#include "engine.h"

extern rtk_globals chipmunk_globals;

typedef struct twin {
    struct twin *next;
    rtk_entity entity;
    cpBody *body;
    cpShape *shape;
} twin;

/* The heap's root. */
typedef struct {
    cpSpace *space;
    twin *twins;
} engine;

static cpVect to_cp(rtk_vec2 vector) { return cpv(vector.x, vector.y); }
static rtk_vec2 from_cp(cpVect vector) { return rtk_vec2_make((float)vector.x, (float)vector.y); }

static cpBody *make_twin(rtk_world *world, rtk_entity entity) {
    static const float densities[] = {[WOOD] = 6, [IRON] = 8, [CRATE] = 0.6f, [PEBBLE] = 0.5f, [BALL] = 4};
    rtk_heap *heap = rtk_world_heap(world);
    engine *root = rtk_heap_root(heap);
    Body *mirror = rtk_world_edit(world, Body, entity);
    mirror->has_twin = true;

    cpBody *body = mirror->material == STONE ? cpBodyNewStatic() : cpBodyNew(0, 0);
    cpBodySetPosition(cpSpaceAddBody(root->space, body), to_cp(mirror->position));
    cpBodySetVelocity(body, to_cp(mirror->velocity));

    cpShape *shape = mirror->radius > 0 ? cpCircleShapeNew(body, mirror->radius, cpvzero)
                                        : cpBoxShapeNew(body, 2 * mirror->half.x, 2 * mirror->half.y, 0);
    cpShapeSetDensity(cpSpaceAddShape(root->space, shape), densities[mirror->material]);
    cpShapeSetFriction(shape, 0.8);

    twin *added = rtk_heap_malloc(heap, sizeof *added);
    if (!added) return body; /* the heap is full, and says so itself */
    *added = (twin){root->twins, entity, body, shape};
    root->twins = added;
    return body;
}

static void free_twin(rtk_heap *heap, cpSpace *space, twin *dead) {
    cpSpaceRemoveShape(space, dead->shape);
    cpSpaceRemoveBody(space, dead->body);
    cpShapeFree(dead->shape);
    cpBodyFree(dead->body);
    rtk_heap_free(heap, dead);
}

/* Tells Chipmunk what the systems have spawned, destroyed and pushed. */
static void tell_chipmunk(rtk_world *world, engine *root) {
    for (uint32_t row = 0; row < rtk_world_count(world, Body); row++)
        if (!rtk_world_rows(world, Body)[row].has_twin)
            make_twin(world, rtk_world_entities(world, Body)[row]);

    for (twin **link = &root->twins; *link;) {
        twin *each = *link;
        const Body *mirror = rtk_world_get(world, Body, each->entity);
        if (!mirror) {
            *link = each->next;
            free_twin(rtk_world_heap(world), root->space, each);
            continue;
        }
        if (mirror->material != STONE)
            cpBodySetForce(each->body, cpvmult(to_cp(mirror->push), cpBodyGetMass(each->body)));
        link = &each->next;
    }
}

/* Fills in the digest. */
static void hear_chipmunk(rtk_world *world, const engine *root) {
    for (const twin *each = root->twins; each; each = each->next) {
        Body *mirror = rtk_world_edit(world, Body, each->entity);
        mirror->position = from_cp(cpBodyGetPosition(each->body));
        mirror->velocity = from_cp(cpBodyGetVelocity(each->body));
        mirror->angle = (float)cpBodyGetAngle(each->body);
    }
}

static void run_chipmunk(rtk_world *world, int64_t tick) {
    (void)tick;
    engine *root = rtk_heap_root(rtk_world_heap(world));
    tell_chipmunk(world, root);
    cpSpaceStep(root->space, 1.0 / 60);
    hear_chipmunk(world, root);
}

bool add_engine(rtk_world *world) {
    rtk_heap *heap = rtk_world_add_heap(world, &(rtk_heap_desc){0});
    engine *root = heap ? rtk_heap_malloc(heap, sizeof *root) : NULL;
    if (!root) return false;
    rtk_heap_set_root(heap, root);
    rtk_heap_adopt(heap, &chipmunk_globals);
    rtk_world_add_step(world, run_chipmunk);

    root->space = cpSpaceNew();
    cpSpaceSetGravity(root->space, cpv(0, GRAVITY));
    cpSpaceSetIterations(root->space, 20);
    cpSpaceSetCollisionSlop(root->space, 0.05);
    return true;
}

cpBody *add_body(rtk_world *world, Body body) {
    rtk_entity entity;
    *rtk_world_spawn(world, Body, &entity) = body;
    return make_twin(world, entity);
}
