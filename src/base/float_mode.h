/* A thread's rounding and flush-to-zero settings, which a job must take over from its caller. */
#ifndef RETICK_SRC_FLOAT_MODE_H
#define RETICK_SRC_FLOAT_MODE_H

#if defined(__x86_64__) || defined(_M_X64)
#include <xmmintrin.h>

/* fenv.h would also save the unused x87 state, which costs more than a small job. */
typedef unsigned rtk_float_mode;
static inline void rtk_float_mode_get(rtk_float_mode *mode) { *mode = _mm_getcsr(); }
static inline void rtk_float_mode_set(const rtk_float_mode *mode) {
    if ((_mm_getcsr() ^ *mode) & ~(unsigned)_MM_EXCEPT_MASK) _mm_setcsr(*mode);
}
#else
#include <fenv.h>

typedef fenv_t rtk_float_mode;
static inline void rtk_float_mode_get(rtk_float_mode *mode) { fegetenv(mode); }
static inline void rtk_float_mode_set(const rtk_float_mode *mode) { fesetenv(mode); }
#endif

#endif
