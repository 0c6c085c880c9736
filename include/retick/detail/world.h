/* The functions behind the macros of <retick/world.h>. Nothing here is API. */
#ifndef RETICK_DETAIL_WORLD_H
#define RETICK_DETAIL_WORLD_H

#include <retick/detail/context.h>

/* The offset of a field, which must be an rtk_entity. */
#define RTK_HANDLE_OFFSET_(T, field) \
    (offsetof(T, field) + \
     0 * sizeof(*RTK_EXPECT_(rtk_entity *, &((T *)0)->field))) /* NOLINT(bugprone-macro-parentheses) */

RTK_BEGIN_

/* The numbers of a kind, a trait or a part. */
typedef struct {
    uint32_t count;
    uint64_t overflow;
} rtk_census_;

RTK_API void rtk_world_add_kind_(rtk_world *world, const rtk_type *type);
RTK_API void rtk_world_add_global_(rtk_world *world, const rtk_type *type);
RTK_API void rtk_world_add_total_(rtk_world *world, const char *phase, const rtk_type *type);
RTK_API void rtk_world_add_constant_(rtk_world *world, const rtk_type *type, const void *rows, size_t count);
RTK_API void rtk_world_add_step_(rtk_world *world, const char *name,
                                 void (*step)(rtk_world *world, int64_t tick));
RTK_API void rtk_world_set_cosmetic_(rtk_world *world, const rtk_type *type);
RTK_API void rtk_world_add_part_(rtk_world *world, const rtk_type *type, const rtk_type *part);
RTK_API void rtk_world_add_trait_(rtk_world *world, const rtk_type *type);
RTK_API void rtk_world_add_parent_(rtk_world *world, const rtk_type *type, size_t offset);
RTK_API void rtk_world_add_effect_(rtk_world *world, const rtk_type *type);
RTK_API void rtk_world_set_maximum_(rtk_world *world, const rtk_type *type, uint32_t maximum);
RTK_API void rtk_world_add_handler_(rtk_world *world, const rtk_handler_ *handler);
RTK_API void rtk_world_keep_previous_(rtk_world *world, const rtk_type *type);
RTK_API void rtk_world_add_system_(rtk_world *world, const char *phase, const rtk_system_ *system);
RTK_API void rtk_world_add_event_(rtk_world *world, const rtk_event_handler_ *handler);

RTK_API void *rtk_world_spawn_(rtk_world *world, const rtk_type *type, rtk_entity *entity);
RTK_API void *rtk_world_edit_(rtk_world *world, const rtk_type *type, rtk_entity entity);
RTK_API void *rtk_world_edit_rows_(rtk_world *world, const rtk_type *type, uint32_t *count);
RTK_API void *rtk_world_edit_global_(rtk_world *world, const rtk_type *type);
RTK_API void rtk_world_emit_(rtk_world *world, const rtk_type *type, uint64_t key, const void *value);

RTK_API const void *rtk_world_global_(rtk_world *world, const rtk_type *type);
RTK_API const void *rtk_world_get_(rtk_world *world, const rtk_type *type, rtk_entity entity);
RTK_API const void *rtk_world_previous_(rtk_world *world, const rtk_type *type);
RTK_API uint32_t rtk_world_stable_row_(rtk_world *world, const rtk_type *type, uint32_t index);
RTK_API rtk_census_ rtk_world_census_(rtk_world *world, const rtk_type *type);
RTK_API const void *rtk_world_rows_(rtk_world *world, const rtk_type *type);
RTK_API const rtk_entity *rtk_world_entities_(rtk_world *world, const rtk_type *type);

RTK_END_

#endif
