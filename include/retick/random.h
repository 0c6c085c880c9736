/** @file
 * Seeded random numbers that are the same on every target. Not for cryptography.
 *
 * C leaves the order of a call's arguments open, and gcc and clang differ. So make one draw per
 * statement, and use rtk_rng_point() for a vector.
 *
 * The generator is SplitMix64 (Steele, Lea and Flood), with Stafford's "Mix13" constants.
 */
#ifndef RETICK_RANDOM_H
#define RETICK_RANDOM_H

#include <retick/math.h>

RTK_BEGIN_

/** A stream of numbers. Any value is a good seed. Keep it in the state, so that it rewinds too. */
typedef uint64_t rtk_rng;

/** Scrambles 64 bits, one to one. */
RTK_INLINE uint64_t rtk_mix(uint64_t bits) {
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

/** An unrelated stream for each `key`, such as a player or a tick. Calls may be chained. */
RTK_INLINE rtk_rng rtk_rng_split(rtk_rng rng, uint64_t key) {
    return rtk_mix(rng + (key + 1) * UINT64_C(0xd1342543de82ef95));
}

/** The next 64 bits of the stream. */
RTK_INLINE uint64_t rtk_rng_bits(rtk_rng *rng) { return rtk_mix(*rng += UINT64_C(0x9e3779b97f4a7c15)); }

/** @cond */
RTK_INLINE float rtk_bits_to_float_(uint64_t bits, float low, float high) {
    const float value = rtk_lerp(low, high, (float)(int32_t)(bits >> 40) * (1.0f / 16777216));
    return value < high ? value : low; /* rounding can reach `high` */
}
RTK_INLINE int32_t rtk_bits_to_int_(uint64_t bits, int32_t low, int32_t high) {
    const uint64_t span = high > low ? (uint64_t)((int64_t)high - low) + 1 : 1;
    const uint64_t scaled = (bits >> 32) * span + ((bits & UINT32_MAX) * span >> 32);
    return (int32_t)(low + (int64_t)(scaled >> 32));
}
/** @endcond */

/** Uniform in [low, high), in 2^24 steps. Gives `low` if the range is empty. */
RTK_INLINE float rtk_rng_float(rtk_rng *rng, float low, float high) {
    return rtk_bits_to_float_(rtk_rng_bits(rng), low, high);
}

/** Uniform in [low, high], both included, with a bias under 2^-32. Gives `low` if `high` is less. */
RTK_INLINE int32_t rtk_rng_int(rtk_rng *rng, int32_t low, int32_t high) {
    return rtk_bits_to_int_(rtk_rng_bits(rng), low, high);
}

/** Uniform in the box. Draws x, then y. */
RTK_INLINE rtk_vec2 rtk_rng_point(rtk_rng *rng, rtk_box box) {
    const float x = rtk_rng_float(rng, box.low.x, box.high.x);
    return rtk_vec2_make(x, rtk_rng_float(rng, box.low.y, box.high.y));
}

RTK_END_
#endif
