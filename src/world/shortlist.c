/* Filling a shortlist from the tree, and finishing its heapsort. */
#include "world/shortlist.h"

bool rtk_shortlist_fill(rtk_shortlist *list, const rtk_query_ *query, uint32_t hits_allowed,
                        rtk_hit_visitor *visit, void *user) {
    list->hits_allowed = hits_allowed;
    list->count = 0;
    if (!rtk_tree_search(query->grid->tree, query, visit, user)) return false;

    for (uint32_t count = list->count; count > 1; count--) {
        const uint64_t greatest = list->keys[0];
        rtk_heap_replace_greatest(list->keys, count - 1, list->keys[count - 1]);
        list->keys[count - 1] = greatest;
    }
    return true;
}
