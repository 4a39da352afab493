/* Random numbers that are the same on every machine, so that a recording need not hold its inputs. Nothing
 * here calls libm, whose last bits vary. C leaves the order of operands open: draw at most once in an
 * expression. */
#ifndef TEXPROBE_COMPARE_RANDOM_H
#define TEXPROBE_COMPARE_RANDOM_H

#include "numbers.h"

typedef struct Random {
    uint64_t state;
} Random;

/* SplitMix64 */
static inline uint64_t random_bits(Random *random) {
    uint64_t bits = random->state += 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
}

/* From `low` to `high`, both included. */
static inline int32_t random_integer(Random *random, int32_t low, int32_t high) {
    return (int32_t)(low +
                     (int64_t)((random_bits(random) >> 32) * (uint64_t)((int64_t)high - low + 1) >> 32));
}

static inline bool one_in(Random *random, int32_t count) {
    return random_integer(random, 1, count) == 1;
}

static inline double random_real(Random *random, double low, double high) {
    return low + (high - low) * ((double)(random_bits(random) >> 11) * 0x1p-53);
}

/* Of either sign, with an exponent from `low` to `high`. One of -127 makes a subnormal. */
static inline float random_float(Random *random, int32_t low, int32_t high) {
    uint32_t exponent = (uint32_t)(random_integer(random, low, high) + FLOAT_BIAS);
    return float_of(((uint32_t)random_bits(random) & ~FLOAT_INFINITY) | exponent << FLOAT_FRACTION_BITS);
}

#define RANDOM_ITEM(random, items) (items)[random_integer(random, 0, sizeof(items) / sizeof *(items) - 1)]

/* A zero, a subnormal, an infinity, a NaN, or any bits at all. */
static inline float wild_float(Random *random) {
    static const uint32_t edges[] = {0,          1,          0x007FFFFF, 0x00800000, 0x3F000000, 0x3F7FFFFF,
                                     0x3F800000, 0x7F7FFFFF, 0x7F800000, 0x7F800001, 0x7FC00000};
    uint32_t any = (uint32_t)random_bits(random);
    return float_of(one_in(random, 3) ? any : RANDOM_ITEM(random, edges) | (any & FLOAT_SIGN));
}

#endif
