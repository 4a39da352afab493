/* Seeded random numbers (splitmix64), the same on every machine. */
#ifndef TEXPROBE_TESTS_RANDOM_H
#define TEXPROBE_TESTS_RANDOM_H

#include <stddef.h>
#include <stdint.h>

static inline uint64_t random_bits(uint64_t *state) {
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

static inline size_t random_below(uint64_t *state, size_t bound) {
    return bound > 1 ? random_bits(state) % bound : 0;
}

static inline float random_between(uint64_t *state, float low, float high) {
    return low + (high - low) * (float)random_below(state, 1 << 24) / (1 << 24);
}

#endif
