#include "world/scan.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): attributes */
#define DEFINE_FILTER(name, attributes) \
    attributes static void scan_##name(rtk_query_ *query) { rtk_scan(query, sieve_##name); } \
    attributes static void near_##name(rtk_query_ *query, const rtk_grid_ *grid, uint32_t self, float x, \
                                       float y, float radius) { \
        if (rtk_scan_open_circle(query, grid, self, x, y, radius)) rtk_scan(query, sieve_##name); \
    }

/* NOLINTEND(bugprone-macro-parentheses) */

static inline uint32_t *sieve_portable(const rtk_query_ *query, uint32_t *hits, rtk_run_of_rows candidates) {
    return rtk_sieve_circle(query, hits, candidates, 1);
}
DEFINE_FILTER(portable, RTK_FLATTEN_)

static bool always(void) { return true; }

/* gcc for Windows cannot align the stack for 32-byte vectors. */
#if defined(__x86_64__) && defined(__GNUC__) && (!defined(_WIN32) || defined(__clang__))
#define HAS_X86_FILTERS
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,bmi2,popcnt")))
#define AVX512 __attribute__((target("avx512f,avx512vl,bmi2,popcnt")))

/* Both take 32 candidates a turn, since a loop that nearly always runs once is well predicted. This
 * gives the bits of those that are in the run and are not the one who asks. */
AVX2 static inline uint32_t eligible(uint32_t at, uint32_t end, uint32_t self) {
    return _bzhi_u32(UINT32_MAX, RTK_MIN(end - at, 32U)) &
           (uint32_t) ~(UINT64_C(1) << RTK_MIN(self - at, 32U));
}

/* For each 4-bit mask, the numbers of its set bits. */
static const uint32_t set_bits[16][4] = {{0},    {0},       {1},       {0, 1},      {2},    {0, 2},
                                         {1, 2}, {0, 1, 2}, {3},       {0, 3},      {1, 3}, {0, 1, 3},
                                         {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};

AVX2 static inline uint32_t *sieve_avx2(const rtk_query_ *query, uint32_t *hits, rtk_run_of_rows candidates) {
    const float *xs = query->grid->xs, *ys = query->grid->ys;
    const __m256 x = _mm256_set1_ps(query->point.x), y = _mm256_set1_ps(query->point.y);
    const __m256 limit = _mm256_set1_ps(query->radius_squared);
    for (uint32_t at = candidates.at; at < candidates.end; at += 32) {
        uint32_t inside = 0;
        for (uint32_t i = 0; i < 32; i += 8) {
            const __m256 dx = _mm256_sub_ps(_mm256_loadu_ps(xs + at + i), x),
                         dy = _mm256_sub_ps(_mm256_loadu_ps(ys + at + i), y);
            const __m256 squared = _mm256_add_ps(_mm256_mul_ps(dx, dx), _mm256_mul_ps(dy, dy));
            inside |= (uint32_t)_mm256_movemask_ps(_mm256_cmp_ps(squared, limit, _CMP_LE_OQ)) << i;
        }
        inside &= eligible(at, candidates.end, query->self);
        __m128i first = _mm_set1_epi32((int32_t)at);
        for (uint32_t i = 0; i < 32; i += 4) {
            const uint32_t mask = inside >> i & 15;
            _mm_storeu_si128((void *)hits,
                             _mm_add_epi32(first, _mm_loadu_si128((const void *)set_bits[mask])));
            hits += __builtin_popcount(mask);
            first = _mm_add_epi32(first, _mm_set1_epi32(4));
        }
    }
    return hits;
}
DEFINE_FILTER(avx2, AVX2 RTK_FLATTEN_)

AVX512 static inline uint32_t *sieve_avx512(const rtk_query_ *query, uint32_t *hits,
                                            rtk_run_of_rows candidates) {
    const float *xs = query->grid->xs, *ys = query->grid->ys;
    const __m512 x = _mm512_set1_ps(query->point.x), y = _mm512_set1_ps(query->point.y);
    const __m512 limit = _mm512_set1_ps(query->radius_squared);
    const __m512i lanes = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    for (uint32_t at = candidates.at; at < candidates.end; at += 32) {
        const uint32_t wanted = eligible(at, candidates.end, query->self);
        for (uint32_t i = 0; i < 32; i += 16) {
            const __m512 dx = _mm512_sub_ps(_mm512_loadu_ps(xs + at + i), x),
                         dy = _mm512_sub_ps(_mm512_loadu_ps(ys + at + i), y);
            const __m512 squared = _mm512_add_ps(_mm512_mul_ps(dx, dx), _mm512_mul_ps(dy, dy));
            const __mmask16 mask =
                _mm512_mask_cmp_ps_mask((__mmask16)(wanted >> i), squared, limit, _CMP_LE_OQ);
            const __m512i indices = _mm512_add_epi32(lanes, _mm512_set1_epi32((int32_t)(at + i)));
            /* Into a register first: compressing straight to memory is very slow on Zen 4. */
            _mm512_storeu_si512(hits, _mm512_mask_compress_epi32(indices, mask, indices));
            hits += __builtin_popcount(mask);
        }
    }
    return hits;
}
DEFINE_FILTER(avx512, AVX512 RTK_FLATTEN_)

static bool has_avx2(void) { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"); }
static bool has_avx512(void) {
    return has_avx2() && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl");
}
#endif

const rtk_filter rtk_filters[] = {
#ifdef HAS_X86_FILTERS
    {"avx512", has_avx512, scan_avx512, near_avx512},
    {"avx2", has_avx2, scan_avx2, near_avx2},
#endif
    {"portable", always, scan_portable, near_portable}};
const size_t rtk_filter_count = RTK_COUNT(rtk_filters);

const rtk_filter *rtk_best_filter(void) {
    const rtk_filter *filter = rtk_filters;
    while (!filter->is_supported()) filter++;
    return filter;
}
