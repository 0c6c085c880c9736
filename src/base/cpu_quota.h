/* How many threads are worth starting, given the cores and a container's share of their time. */
#ifndef RETICK_SRC_CPU_QUOTA_H
#define RETICK_SRC_CPU_QUOTA_H

#include <stdint.h>

#define RTK_NO_QUOTA UINT32_MAX

/* The CPU time that this process may use, in cores and rounded up, or RTK_NO_QUOTA. `root` is put before the
 * paths of /proc and /sys, and is "" outside tests. */
uint32_t rtk_cpu_quota(const char *root);

/* The usable cores, or the quota if that is less. */
uint32_t rtk_default_threads(void);

#endif
