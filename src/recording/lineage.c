#include "recording/lineage.h"

bool rtk_lineage_init(rtk_lineage *lineage, const rtk_allocator *allocator) {
    *lineage = (rtk_lineage){.allocator = *allocator};
    return rtk_array_push(allocator, &lineage->versions, ((rtk_version){.stamped = -1})) &&
           rtk_array_push(allocator, &lineage->of_branch, 0);
}

void rtk_lineage_free(rtk_lineage *lineage) {
    rtk_array_free(&lineage->allocator, &lineage->versions);
    rtk_array_free(&lineage->allocator, &lineage->of_branch);
    rtk_array_free(&lineage->allocator, &lineage->hashes);
    rtk_array_free(&lineage->allocator, &lineage->keyframes);
    rtk_array_free(&lineage->allocator, &lineage->shorts);
}

static bool renew(rtk_lineage *lineage, uint32_t branch, int64_t tick) {
    const rtk_version version = {
        .parent = lineage->of_branch.items[branch], .begins = tick, .stamped = tick - 1};
    if (!rtk_array_push(&lineage->allocator, &lineage->versions, version)) return false;
    lineage->of_branch.items[branch] = (uint32_t)lineage->versions.count - 1;
    return true;
}

bool rtk_lineage_follow(rtk_lineage *lineage, const rtk_journal *journal, const rtk_operation *operation) {
    const rtk_journal_status log = rtk_journal_get_status(journal);
    uint32_t *of_branch = lineage->of_branch.items;
    if (operation->type == RTK_OP_FORK) {
        const uint32_t inherited = of_branch[log.parent];
        return rtk_array_push(&lineage->allocator, &lineage->of_branch, inherited) &&
               renew(lineage, log.branch, operation->tick);
    }
    if (operation->type == RTK_OP_SKIP) return rtk_array_push(&lineage->allocator, &lineage->of_branch, 0);
    if (operation->type == RTK_OP_REPLACE) of_branch[log.branch] = of_branch[log.branch_count];
    lineage->of_branch.count = log.branch_count;
    return operation->type != RTK_OP_EVENT ||
           operation->tick > lineage->versions.items[of_branch[log.branch]].stamped ||
           renew(lineage, log.branch, operation->tick);
}

bool rtk_lineage_add(rtk_lineage *lineage, const rtk_journal *journal, rtk_stamps *stamps, rtk_stamp stamp) {
    stamp.version = lineage->of_branch.items[rtk_journal_get_status(journal).branch];
    rtk_version *version = &lineage->versions.items[stamp.version];
    version->stamped = RTK_MAX(version->stamped, stamp.tick);
    return rtk_array_push(&lineage->allocator, stamps, stamp);
}

static void keep_true(const rtk_lineage *lineage, rtk_stamps *stamps) {
    size_t kept = 0;
    for (size_t i = 0; i < stamps->count; i++) {
        rtk_stamp stamp = stamps->items[i];
        const int64_t last = lineage->versions.items[stamp.version].limit - 1;
        stamp.is_whole = stamp.tick <= last;
        stamp.tick = RTK_MIN(stamp.tick, last);
        if (stamp.first <= stamp.tick && (!kept || stamp.tick > stamps->items[kept - 1].tick))
            stamps->items[kept++] = stamp;
    }
    stamps->count = kept;
}

void rtk_lineage_settle(rtk_lineage *lineage, const rtk_journal *journal) {
    int64_t limit = INT64_MAX;
    for (uint32_t at = lineage->of_branch.items[rtk_journal_get_status(journal).branch];;
         at = lineage->versions.items[at].parent) {
        lineage->versions.items[at].limit = limit;
        limit = RTK_MIN(limit, lineage->versions.items[at].begins);
        if (!at) break;
    }
    keep_true(lineage, &lineage->hashes);
    keep_true(lineage, &lineage->keyframes);
}

size_t rtk_stamps_before(const rtk_stamps *stamps, int64_t tick) {
    size_t count;
    RTK_BISECT(count, stamps->count, stamps->items[count].tick < tick);
    return count;
}

rtk_stored_hash rtk_lineage_hash(const rtk_lineage *lineage, int64_t tick) {
    const size_t index = rtk_stamps_before(&lineage->hashes, tick);
    if (index == lineage->hashes.count || lineage->hashes.items[index].first > tick)
        return (rtk_stored_hash){0, 0};
    const rtk_stamp *stamp = &lineage->hashes.items[index];
    if (tick == stamp->tick && stamp->is_whole) return (rtk_stored_hash){stamp->value, UINT64_MAX};
    return (rtk_stored_hash){lineage->shorts.items[stamp->shorts + (size_t)(tick - stamp->first)],
                             UINT16_MAX};
}

const rtk_stamp *rtk_lineage_last_keyframe(const rtk_lineage *lineage, int64_t tick) {
    const size_t count = rtk_stamps_before(&lineage->keyframes, tick + 1);
    return count ? &lineage->keyframes.items[count - 1] : NULL;
}
