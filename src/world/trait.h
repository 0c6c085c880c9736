/* A trait is a struct that several kinds have, embedded in their rows or as a part. Those are its members.
 *
 * Systems, handlers and rtk_get() work on the members' own rows, in place. Whatever needs one array, as a
 * grid and drawing do, gets a copy: a kind of the role RTK_ROLE_TRAIT, whose rows and handles are gathered
 * from the members when those have changed. It is no part of the state.
 *
 * A row to which the game holds a writable pointer is on loan. It may change at any moment with no call, so
 * it is copied anew whenever the copy's rows are asked for.
 *
 * Cosmetic members come last, and ordinary code sees only the members before them. */
#ifndef RETICK_SRC_WORLD_TRAIT_H
#define RETICK_SRC_WORLD_TRAIT_H

#include "world/world.h"

struct rtk_member {
    rtk_kind *kind;
    const rtk_type *holder;        /* the kind's own type, or a part */
    size_t offset;                 /* of the trait in that */
    rtk_port_ *port;               /* one of the trait's, once the world has started */
    uint32_t loan_begin, loan_end; /* the rows on loan lie between these */
};

struct rtk_trait {
    rtk_kind copy;
    RTK_ARRAY(rtk_member)
    members; /* the ordinary and then the cosmetic, each in the order of the world's kinds */
    bool is_part;

    /* One for each cosmetic member, one for each ordinary one, and then an empty one. A search goes towards
     * the end, so one that starts from `first_ordinary_members` meets nothing cosmetic. See rtk_port_. */
    RTK_ARRAY(rtk_port_) ports;
    uint8_t first_members[UINT8_MAX + 1], first_ordinary_members[UINT8_MAX + 1];

    uint64_t gathered_version;  /* rtk_kind_version() when the copy was made */
    size_t gathered_members;    /* how many it holds */
    RTK_ARRAY(uint32_t) places; /* by row of the copy: its index in the grid */
};

/* These let a rule serve a kind and a trait alike. A kind is its own only member. */
static inline size_t rtk_member_count(const rtk_kind *kind) {
    return kind->trait ? kind->trait->members.count : 1;
}

static inline rtk_member rtk_member_at(rtk_kind *kind, size_t index) {
    return kind->trait ? kind->trait->members.items[index] : (rtk_member){.kind = kind, .holder = kind->type};
}

/* Whether ordinary rules and events are kept from reading it: it is cosmetic, or all its members are. `kind`
 * may be NULL. */
static inline bool rtk_is_hidden(const rtk_kind *kind) {
    if (!kind || !kind->trait) return kind && kind->is_cosmetic;
    return kind->trait->members.count && kind->trait->members.items[0].kind->is_cosmetic;
}

/* Why, in words that follow its name. */
static inline const char *rtk_why_hidden(const rtk_kind *kind) {
    return kind->trait ? "which only cosmetic kinds have" : "which is cosmetic";
}

size_t rtk_ordinary_member_count(rtk_kind *kind);

/* The world's kinds and then its traits' copies, for a loop over both. NULL past the last. */
static inline rtk_kind *rtk_kind_or_trait_at(const rtk_world *world, size_t index) {
    if (index < world->kinds.count) return world->kinds.items[index];
    index -= world->kinds.count;
    return index < world->traits.count ? &world->traits.items[index]->copy : NULL;
}

/* A number that rises whenever the kind, or a member of the trait, may have changed. */
uint64_t rtk_kind_version(const rtk_kind *kind);

/* Makes a trait with no members, which takes over its type in the world. NULL if memory runs out. */
rtk_trait *rtk_trait_create(rtk_world *world, const rtk_type *type);
/* Leaves the copy's grid to the caller. */
void rtk_trait_destroy(const rtk_allocator *allocator, rtk_trait *trait);

/* How often `type` has `trait` in it, at any depth. If once, `*offset` says where. */
size_t rtk_count_embedded(const rtk_type *type, const rtk_type *trait, size_t *offset);

/* Call this when a member has become cosmetic. */
void rtk_trait_sort_members(rtk_trait *trait);

/* Notes that the game gets a pointer to rows of the kind, after rtk_world_note_change(). A row that `is_new`
 * ends the kind's other loans. */
void rtk_traits_lend(rtk_world *world, const rtk_kind *kind, uint32_t first, uint32_t count, bool is_new);
/* For when the game's pointers are no longer valid. */
void rtk_traits_end_loans(rtk_world *world);
/* Brings the rows on loan up to date in a copy that has just been gathered. */
void rtk_trait_copy_loans(rtk_trait *trait);

/* Each of these gives false if memory runs out. */

bool rtk_trait_add_member(const rtk_allocator *allocator, rtk_trait *trait, rtk_member member);
/* As the world starts: makes the members' ports, and tells their kinds. */
bool rtk_trait_connect(const rtk_allocator *allocator, rtk_trait *trait);
/* Makes the copy hold the rows and handles of the first `member_count` members. */
bool rtk_trait_gather(const rtk_allocator *allocator, rtk_trait *trait, size_t member_count);
/* Fills the copy's `previous`, from members whose own is up to date. */
bool rtk_trait_gather_previous(const rtk_allocator *allocator, rtk_trait *trait);
/* Before a phase: brings the copy and its grid up to date, if it has a grid. */
bool rtk_trait_index(const rtk_world *world, rtk_trait *trait);

#endif
