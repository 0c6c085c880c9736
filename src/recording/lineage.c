/* The versions form a tree, whose root is version 0. Each branch has the version that it had last. */
#include "recording/lineage.h"

bool rtk_lineage_init(rtk_lineage *lineage, const rtk_allocator *allocator) {
    *lineage = (rtk_lineage){.allocator = *allocator};
    const rtk_version root = {.last_stamped_tick = -1};
    return rtk_array_push(allocator, &lineage->versions, root) &&
           rtk_array_push(allocator, &lineage->version_of_branch, 0);
}

void rtk_lineage_free(rtk_lineage *lineage) {
    rtk_array_free(&lineage->allocator, &lineage->versions);
    rtk_array_free(&lineage->allocator, &lineage->version_of_branch);
    rtk_array_free(&lineage->allocator, &lineage->hashes);
    rtk_array_free(&lineage->allocator, &lineage->keyframes);
    rtk_array_free(&lineage->allocator, &lineage->short_hashes);
}

static uint32_t active_version(const rtk_lineage *lineage, const rtk_journal *journal) {
    return lineage->version_of_branch.items[rtk_journal_get_status(journal).branch];
}

static bool add_branch(rtk_lineage *lineage, uint32_t version) {
    return rtk_array_push(&lineage->allocator, &lineage->version_of_branch, version);
}

/* The branch's history changes from `tick` on. */
static bool begin_version(rtk_lineage *lineage, uint32_t branch, int64_t tick) {
    const rtk_version version = {.parent = lineage->version_of_branch.items[branch],
                                 .first_tick = tick,
                                 .last_stamped_tick = tick - 1};
    if (!rtk_array_push(&lineage->allocator, &lineage->versions, version)) return false;
    lineage->version_of_branch.items[branch] = (uint32_t)lineage->versions.count - 1;
    return true;
}

bool rtk_lineage_follow(rtk_lineage *lineage, const rtk_journal *journal, const rtk_operation *operation) {
    const rtk_journal_status log = rtk_journal_get_status(journal);
    uint32_t *version_of = lineage->version_of_branch.items;
    switch (operation->type) {
    case RTK_OP_EVENT: {
        const rtk_version *version = &lineage->versions.items[version_of[log.branch]];
        return operation->tick > version->last_stamped_tick ||
               begin_version(lineage, log.branch, operation->tick);
    }
    case RTK_OP_FORK:
        return add_branch(lineage, version_of[log.parent]) &&
               begin_version(lineage, log.branch, operation->tick);
    case RTK_OP_SKIP: return add_branch(lineage, 0);
    case RTK_OP_REPLACE:
        version_of[log.branch] = version_of[log.branch_count]; /* the fork's, whose own number is gone */
        break;
    default: break;
    }

    assert(log.branch_count <= lineage->version_of_branch.count);
    lineage->version_of_branch.count = log.branch_count;
    return true;
}

bool rtk_lineage_add(rtk_lineage *lineage, const rtk_journal *journal, rtk_stamps *stamps, rtk_stamp stamp) {
    stamp.version = active_version(lineage, journal);
    rtk_version *version = &lineage->versions.items[stamp.version];
    version->last_stamped_tick = RTK_MAX(version->last_stamped_tick, stamp.tick);
    return rtk_array_push(&lineage->allocator, stamps, stamp);
}

/* Shortens each stamp to its true part, and keeps those that say something new. */
static void keep_true_stamps(const rtk_lineage *lineage, rtk_stamps *stamps) {
    size_t kept = 0;
    for (size_t i = 0; i < stamps->count; i++) {
        rtk_stamp stamp = stamps->items[i];
        const int64_t last_true_tick = lineage->versions.items[stamp.version].true_before - 1;
        stamp.is_whole = stamp.tick <= last_true_tick;
        stamp.tick = RTK_MIN(stamp.tick, last_true_tick);

        const bool goes_further = !kept || stamp.tick > stamps->items[kept - 1].tick;
        if (stamp.first_tick <= stamp.tick && goes_further) stamps->items[kept++] = stamp;
    }
    stamps->count = kept;
}

void rtk_lineage_settle(rtk_lineage *lineage, const rtk_journal *journal) {
    /* An ancestor is true until any of its descendants on the way here begins. Other versions never are. */
    rtk_version *version = &lineage->versions.items[active_version(lineage, journal)];
    version->true_before = INT64_MAX;
    while (version != lineage->versions.items) {
        rtk_version *parent = &lineage->versions.items[version->parent];
        parent->true_before = RTK_MIN(version->true_before, version->first_tick);
        version = parent;
    }

    keep_true_stamps(lineage, &lineage->hashes);
    keep_true_stamps(lineage, &lineage->keyframes);
}

/* How many of the stamps end before `tick`. */
static size_t count_before(const rtk_stamps *stamps, int64_t tick) {
    size_t count;
    RTK_BISECT(count, stamps->count, stamps->items[count].tick < tick);
    return count;
}

rtk_stored_hash rtk_lineage_hash(const rtk_lineage *lineage, int64_t tick) {
    const size_t index = count_before(&lineage->hashes, tick);
    if (index == lineage->hashes.count || lineage->hashes.items[index].first_tick > tick)
        return (rtk_stored_hash){0};

    const rtk_stamp *run = &lineage->hashes.items[index];
    if (tick == run->tick && run->is_whole) return (rtk_stored_hash){run->value, UINT64_MAX};

    const size_t short_hash = run->first_short_hash + (size_t)(tick - run->first_tick);
    assert(short_hash < lineage->short_hashes.count);
    return (rtk_stored_hash){lineage->short_hashes.items[short_hash], UINT16_MAX};
}

const rtk_stamp *rtk_lineage_last_keyframe(const rtk_lineage *lineage, int64_t tick) {
    const size_t count = count_before(&lineage->keyframes, tick + 1);
    return count ? &lineage->keyframes.items[count - 1] : NULL;
}
