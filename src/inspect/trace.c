/* A request does not say who made it. So the world is run one entity at a time, and each request that
 * concerns the watched entity is noted with its maker, in the order in which it will be applied. */
#include "inspect/trace.h"

#include "state/regions.h"
#include "world/probe.h"

#include <stdio.h>

typedef struct {
    const rtk_channel *channel;
    const char *maker;
    rtk_entity entity;
    rtk_claim_header_ claim;
    bool is_due; /* a message that is not delivered yet, or a claim that has won */
} request;

typedef struct {
    const rtk_sim *sim;
    rtk_place *place;
    rtk_cause *cause;
    rtk_sample value;

    rtk_world *world;
    const rtk_column *column;
    rtk_kind *kind;
    const char *phase;
    request maker; /* of the requests being visited */
    RTK_ARRAY(request) requests;
    size_t first_due, survivors;
    bool out_of_memory;
} tracer;

void rtk_entity_name(const rtk_sim *sim, rtk_entity entity, char text[static RTK_PLACE_TEXT]) {
    const rtk_world *world = rtk_world_of(sim);
    const rtk_kind *kind = world ? rtk_world_kind_of(world, entity) : NULL;
    char label[RTK_VALUE_TEXT];
    rtk_entity_text(entity, label);
    snprintf(text, RTK_PLACE_TEXT, "%s%s", kind ? kind->type->name : "",
             kind && kind->role != RTK_ROLE_KIND ? "" : label);
}

void rtk_event_text(const rtk_sim *sim, const rtk_event *event, char text[static RTK_PLACE_TEXT]) {
    if (event->type == RTK_EVENT_SET)
        snprintf(text, RTK_PLACE_TEXT, "an edit in the debugger");
    else if (event->type < sim->event_type_count)
        snprintf(text, RTK_PLACE_TEXT, "the event %s from source %" PRIu32,
                 sim->event_types[event->type]->name, event->source);
    else
        snprintf(text, RTK_PLACE_TEXT, "an event of type %" PRIu32 " from source %" PRIu32, event->type,
                 event->source);
}

static void sample_text(rtk_sample sample, char text[static RTK_VALUE_TEXT]) {
    if (sample.is_present)
        rtk_value_text(sample.value, text);
    else
        snprintf(text, RTK_VALUE_TEXT, "absent");
}

static void explain(const rtk_sim *sim, rtk_cause *c) {
    char sender[RTK_PLACE_TEXT];
    rtk_error who, all;
    rtk_entity_name(sim, c->sender, sender);
    rtk_fail(&who, RTK_OK, c->requester ? "%s, in %s" : "the write step", sender, c->requester);
    if (c->type == RTK_CAUSE_SYSTEM)
        rtk_fail(&all, RTK_OK, "the system %s", c->writer);
    else if (c->type == RTK_CAUSE_MESSAGE)
        rtk_fail(&all, RTK_OK, "the handler %s, for a %s sent by %s", c->writer, c->message, who.message);
    else if (c->type == RTK_CAUSE_TOTAL)
        rtk_fail(&all, RTK_OK, c->requester ? "a total that %s adds to" : "counting afresh", c->requester);
    else
        rtk_fail(&all, RTK_OK, "a %s by %s", c->type == RTK_CAUSE_SPAWN ? "spawn" : "destroy", who.message);
    snprintf(c->text, sizeof c->text, "%.180s (phase %.60s)", all.message, c->phase);
}

/* True if the value has changed. */
static bool note(tracer *t, rtk_sample now, rtk_cause cause, const request *behind) {
    if (rtk_samples_equal(now, t->value)) return false;
    sample_text(t->value, cause.before);
    sample_text(now, cause.after);
    t->value = now;
    cause.phase = t->phase;
    cause.requester = behind ? behind->maker : NULL;
    cause.sender = behind ? behind->entity : (rtk_entity){0};
    if (cause.phase) explain(t->sim, &cause);
    *t->cause = cause;
    return true;
}

static rtk_sample live(tracer *t) { return rtk_place_in_row(t->place, rtk_place_row(t->sim, t->place)); }

static bool is_watched(const tracer *t, rtk_entity entity) {
    return rtk_kind_owns(t->kind, entity) &&
           (t->kind->role != RTK_ROLE_KIND || rtk_place_is_of(t->place, entity));
}

static void keep_request(void *user, const rtk_channel *channel, const char *record) {
    tracer *t = user;
    request noted = t->maker;
    rtk_entity target; /* of a destroy, message or claim; or the parent that links */
    memcpy(&target, record, sizeof target);
    const rtk_request_ what = channel->request;
    if (!channel->type || what == RTK_SEND_ || what == RTK_CLAIM_ ? !is_watched(t, target)
        : what == RTK_SPAWN_
            ? channel->kind != t->kind && !is_watched(t, target)
            : what != RTK_TOTAL_ || channel->kind != t->kind ||
                  ((const rtk_contribution *)(const void *)record)->offset != t->place->offset)
        return;
    noted.channel = channel;
    noted.is_due = what == RTK_SEND_;
    if (what == RTK_CLAIM_) memcpy(&noted.claim, record, sizeof noted.claim);
    t->out_of_memory |= !rtk_array_push(&t->world->desc.allocator, &t->requests, noted);
}

static void won(void *user, const rtk_channel *channel, const rtk_claim_header_ *claim) {
    tracer *t = user;
    for (size_t i = t->requests.count; is_watched(t, claim->to) && i--;) {
        request *r = &t->requests.items[i];
        if (r->channel != channel || r->claim.key != claim->key || r->claim.lot != claim->lot) continue;
        r->is_due = true;
        t->first_due = RTK_MIN(t->first_due, i);
        return;
    }
}

static const request *take_due(tracer *t, const rtk_channel *channel) {
    while (t->first_due < t->requests.count && !t->requests.items[t->first_due].is_due) t->first_due++;
    for (size_t i = t->first_due; i < t->requests.count; i++)
        if (t->requests.items[i].is_due && t->requests.items[i].channel == channel) {
            t->requests.items[i].is_due = false;
            return &t->requests.items[i];
        }
    return NULL;
}

static const void *written_by(const tracer *t, const rtk_call *call) {
    if (t->column == &t->kind->rows) return call->written;
    const uint16_t channel = rtk_channel_of(t->world, t->column->type, RTK_EDIT_);
    const char *record = rtk_queue_record(&call->task->queues[channel], rtk_row(call->ctx));
    return record ? record + t->world->channels.items[channel].header_size : NULL;
}

static void after_call(void *user, rtk_call *call) {
    tracer *t = user;
    const char *name = t->world->callables.items[call->callable].name;
    const rtk_entity entity =
        call->channel ? *(const rtk_entity *)(const void *)call->record : rtk_self(call->ctx);
    if (is_watched(t, entity) && call->channel)
        note(t, live(t), (rtk_cause){RTK_CAUSE_MESSAGE, .writer = name, .message = call->channel->type->name},
             take_due(t, call->channel));
    else if (is_watched(t, entity) && written_by(t, call))
        note(t, rtk_place_in_row(t->place, written_by(t, call)),
             (rtk_cause){RTK_CAUSE_SYSTEM, .writer = name}, NULL);
    t->maker = (request){.maker = name, .entity = entity};
    rtk_task_visit_requests(call->task, keep_request, t);
}

static bool is_behind(const tracer *t, const request *r, rtk_stage stage) {
    if (stage == RTK_DESTROYED || !r->channel->type) return stage == RTK_DESTROYED && !r->channel->type;
    if (stage == RTK_TOTALLED) return r->channel->request == RTK_TOTAL_;
    return r->channel->request == RTK_SPAWN_ &&
           (t->value.is_present ? is_watched(t, r->entity) : r->channel->kind == t->kind);
}

static void staged(void *user, const rtk_phase *phase, rtk_stage stage) {
    static const rtk_cause_type types[] = {[RTK_TOTALLED] = RTK_CAUSE_TOTAL,
                                           [RTK_DESTROYED] = RTK_CAUSE_DESTROY,
                                           [RTK_SPAWNED] = RTK_CAUSE_SPAWN};
    tracer *t = user;
    t->phase = phase->name;
    if (stage == RTK_INDEXED) t->requests.count = t->first_due = 0;
    if (stage < RTK_TOTALLED) return;
    const rtk_sample now = live(t);
    /* New rows are in the order of their requests. */
    size_t skip = stage == RTK_SPAWNED && !t->value.is_present ? t->place->row - t->survivors : 0, i = 0;
    while (i < t->requests.count && (!is_behind(t, &t->requests.items[i], stage) || skip--)) i++;
    note(t, now, (rtk_cause){.type = types[stage]}, i < t->requests.count ? &t->requests.items[i] : NULL);
    t->survivors = t->kind->rows.count;
}

void rtk_trace_step(const rtk_sim *sim, const rtk_event *event, const rtk_step *step, rtk_place *place,
                    rtk_cause *cause) {
    tracer t = {.sim = sim, .place = place, .cause = cause, .world = event ? NULL : rtk_world_of(sim)};
    if (!rtk_sim_before_capture(sim, step->error)) return;
    t.value = live(&t);
    if (t.world) {
        t.column = t.world->regions.items[place->region].column;
        t.kind = rtk_world_find_kind(t.world, t.column->type);
    }
    const rtk_probe probe = {.one_by_one = true,
                             .after = after_call,
                             .won = won,
                             .staged = staged,
                             .user = &t},
                    *other = t.world ? t.world->probe : NULL;
    if (t.kind) t.world->probe = &probe;
    rtk_sim_step(sim, event, step);
    if (t.kind) {
        t.world->probe = other;
        rtk_array_free(&t.world->desc.allocator, &t.requests);
    }
    if (t.out_of_memory) rtk_fail_memory(step->error, "tracing a tick");
    t.phase = NULL;
    if (step->error->status != RTK_OK || !rtk_sim_before_capture(sim, step->error)) return;
    if (!note(&t, live(&t), (rtk_cause){.type = event ? RTK_CAUSE_EVENT : RTK_CAUSE_TICK, .text = "the tick"},
              NULL) ||
        !event)
        return;
    cause->writer = event->type < sim->event_type_count ? sim->event_types[event->type]->name : NULL;
    cause->source = event->source;
    rtk_event_text(sim, event, cause->text);
}
