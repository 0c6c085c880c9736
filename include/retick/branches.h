/** @file
 * A timeline's other pasts: branches, bookmarks, and edits to what has happened.
 *
 * Branches share their common past, and changing one never changes another. The rules of timeline.h
 * apply here too.
 *
 * A timeline starts with branch 0. Resuming or recording in the past makes another, and so can an edit.
 * One branch is active at a time, and rtk_timeline_switch() chooses it.
 */
#ifndef RETICK_BRANCHES_H
#define RETICK_BRANCHES_H

#include <retick/timeline.h>

RTK_BEGIN_

/** The size of a name, with its terminator. A longer one is refused. */
enum { RTK_NAME_SIZE = 48 };
/** The most branches that a timeline can make. Deleted ones count too. */
enum { RTK_MAX_BRANCHES = 1 << 20 };

typedef struct {
    char name[RTK_NAME_SIZE]; /**< empty until it is named */
    uint32_t parent;   /**< the branch that it was made from, which may be deleted; its own for branch 0 */
    int64_t fork, end; /**< the tick at which it was made from that, and its last tick */
} rtk_branch;

/** Branches are numbered from 0, and a number is never used again. This is the next one. */
RTK_API uint32_t rtk_timeline_branch_count(const rtk_timeline *timeline);
/** The branch that steps, seeks and edits work on. */
RTK_API uint32_t rtk_timeline_active_branch(const rtk_timeline *timeline);
/** False if there is no such branch, or it was deleted. */
RTK_API bool rtk_timeline_branch(const rtk_timeline *timeline, uint32_t number, rtk_branch *branch);

/** Makes a branch the active one, and seeks to `tick` on it. Fails if there is no such branch or tick. */
RTK_API bool rtk_timeline_switch(rtk_timeline *timeline, uint32_t number, int64_t tick, rtk_error *error);
/** Copies `name`. Fails if it is too long, or there is no such branch. */
RTK_API bool rtk_timeline_name_branch(rtk_timeline *timeline, uint32_t number, const char *name,
                                      rtk_error *error);
/** Frees what only this branch has, bookmarks included. The active branch cannot be deleted. */
RTK_API bool rtk_timeline_remove_branch(rtk_timeline *timeline, uint32_t number, rtk_error *error);

typedef struct {
    char name[RTK_NAME_SIZE];
    int64_t tick;
    uint32_t branch; /**< one that has this moment: the active one if it does */
} rtk_bookmark;

/** Marks a tick of the active branch, and so of every branch that shares it. An edit before that tick
 * ends the sharing, and the mark stays with the branch that it was made on. */
RTK_API bool rtk_timeline_add_bookmark(rtk_timeline *timeline, int64_t tick, const char *name,
                                       rtk_error *error);
/** Bookmarks are in order of tick. False if there is none at `index`. */
RTK_API bool rtk_timeline_bookmark(const rtk_timeline *timeline, size_t index, rtk_bookmark *bookmark);
/** How many bookmarks, of any branch, lie before `tick`. That is also the index of the first at or after it.
 * INT64_MAX counts them all. */
RTK_API size_t rtk_timeline_bookmarks_before(const rtk_timeline *timeline, int64_t tick);
/** Later bookmarks move down by one. Fails if there is none at `index`. */
RTK_API bool rtk_timeline_remove_bookmark(rtk_timeline *timeline, size_t index, rtk_error *error);

typedef enum { RTK_CHANGE_INSERT, RTK_CHANGE_REPLACE, RTK_CHANGE_REMOVE } rtk_change_type;

/** One part of an edit: an event to insert, replace or remove. */
typedef struct {
    rtk_change_type type;
    int64_t tick;
    /** Among that tick's events as they were before the edit. An insertion goes before this one, or
     * last if there is none, as with SIZE_MAX. Insertions at one place keep their order. */
    size_t index;
    rtk_event event; /**< to insert, or to replace it with */
} rtk_change;

typedef enum {
    RTK_EDIT_IN_PLACE, /**< the active branch changes */
    RTK_EDIT_AS_BRANCH /**< a changed copy becomes the active branch */
} rtk_edit_mode;

/** Changes events at any ticks of the active branch, and re-simulates once to the current tick. The
 * listener then hears which effects are new and which are cancelled. All or nothing. */
RTK_API bool rtk_timeline_edit(rtk_timeline *timeline, const rtk_change *changes, size_t count,
                               rtk_edit_mode mode, rtk_error *error);

/** Promises that the active branch will not change at or before `tick`. Edits and events there are
 * then refused, and the effects that were waiting for it are delivered. It never moves back.
 * rtk_timeline_resume() still works there: the new branch is open from that tick, and has effects of its own.
 */
RTK_API bool rtk_timeline_finalize(rtk_timeline *timeline, int64_t tick, rtk_error *error);

RTK_END_
#endif
