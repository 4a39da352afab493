#include "jobs/audit/emulator/integer.h"

__extension__ typedef __int128 Wide;
__extension__ typedef unsigned __int128 UnsignedWide;

static Wide value_of(uint64_t bits, LaneType type) {
    return type.class == CLASS_SIGNED ? (Wide)(int64_t)extended(bits, type) : (Wide)extended(bits, type);
}

static Wide lane_of(uint64_t bits, unsigned lane, unsigned width, TypeClass class) {
    return value_of(bits >> lane * width, (LaneType){class, width, 1});
}

static Wide saturated(Wide value, TypeClass class, unsigned bits) {
    Wide lowest = class == CLASS_SIGNED ? -((Wide)1 << (bits - 1)) : 0,
         highest = lowest + ((Wide)1 << bits) - 1;
    return value < lowest ? lowest : value > highest ? highest : value;
}

static unsigned order_of(Wide a, Wide b) {
    return a < b ? ORDER_LESS : a > b ? ORDER_GREATER : ORDER_EQUAL;
}

unsigned integer_order(uint64_t a, uint64_t b, LaneType type) {
    return order_of(value_of(a, type), value_of(b, type));
}

static Wide video_lane(const Decoded *step, Wide a, Wide b) {
    switch (step->op) {
    case OP_vadd: return a + b;
    case OP_vsub: return a - b;
    case OP_vavrg: return (a + b + (a + b >= 0)) >> 1;
    case OP_vabsdiff: return a > b ? a - b : b - a;
    case OP_vmin: return a < b ? a : b;
    case OP_vmax: return a > b ? a : b;
    default: return (order_of(a, b) & step->comparison) != 0;
    }
}

/* With .add the lanes are summed onto the third operand, and else they are packed. */
static uint64_t video(const Decoded *step, const uint64_t in[MOST_INPUTS]) {
    const LaneType *sources = step->op == OP_vset ? step->types : step->types + 1;
    unsigned width = 32 / step->video_lanes;
    uint64_t result = HAS(step, add) ? in[2] : 0;
    for (unsigned lane = 0; lane < step->video_lanes; lane++) {
        Wide value = video_lane(step, lane_of(in[0], lane, width, sources[0].class),
                                lane_of(in[1], lane, width, sources[1].class));
        if (HAS(step, sat)) value = saturated(value, step->types[0].class, width);
        result += HAS(step, add) ? (uint64_t)value : low_bits((uint64_t)value, width) << lane * width;
    }
    return result;
}

static uint64_t dot_product(const Decoded *step, const uint64_t in[MOST_INPUTS]) {
    unsigned count = step->op == OP_dp4a ? 4 : 2, first = HAS(step, hi) ? 2 : 0;
    Wide sum = in[2];
    for (unsigned i = 0; i < count; i++)
        sum += lane_of(in[0], i, 32 / count, step->types[0].class) *
               lane_of(in[1], first + i, 8, step->types[1].class);
    return (uint64_t)sum;
}

static uint64_t permute(const uint64_t in[MOST_INPUTS]) {
    uint64_t bytes = low_bits(in[0], 32) | in[1] << 32, result = 0;
    for (unsigned i = 0; i < 4; i++) {
        uint64_t selector = in[2] >> 4 * i, byte = bytes >> 8 * (selector & 7) & 0xff;
        if (selector & 8) byte = byte & 0x80 ? 0xff : 0;
        result |= byte << 8 * i;
    }
    return result;
}

static uint64_t look_up_bits(const uint64_t in[MOST_INPUTS]) {
    uint64_t result = 0;
    for (unsigned row = 0; row < 8; row++)
        if (in[3] >> row & 1)
            result |= (row & 4 ? in[0] : ~in[0]) & (row & 2 ? in[1] : ~in[1]) & (row & 1 ? in[2] : ~in[2]);
    return result;
}

static uint64_t funnel_shift(const Decoded *step, const uint64_t in[MOST_INPUTS]) {
    uint64_t both = low_bits(in[0], 32) | in[1] << 32, count = low_bits(in[2], 32);
    count = !HAS(step, clamp) ? count & 31 : count > 32 ? 32 : count;
    return HAS(step, l) ? both << count >> 32 : both >> count;
}

static uint64_t extract_field(LaneType type, const uint64_t in[MOST_INPUTS]) {
    unsigned start = in[1] & 0xff, length = in[2] & 0xff;
    if (!length) return 0;
    uint64_t field = (uint64_t)(value_of(in[0], type) >> (start > 64 ? 64 : start));
    return extended(field, (LaneType){type.class, length > 64 ? 64 : length, 1});
}

static uint64_t insert_field(const uint64_t in[MOST_INPUTS]) {
    unsigned start = in[2] & 0xff;
    if (start >= 64) return in[1];
    uint64_t mask = low_bits(UINT64_MAX, in[3] & 0xff) << start;
    return (in[1] & ~mask) | (in[0] << start & mask);
}

static uint64_t reversed(uint64_t value, unsigned bits) {
    uint64_t result = 0;
    for (unsigned i = 0; i < bits; i++) result = result << 1 | (value >> i & 1);
    return result;
}

static uint64_t product(const Decoded *step, uint64_t a, uint64_t b) {
    LaneType type = step->types[0];
    if (step->op == OP_mul24) type.bits = 24;
    UnsignedWide whole = (UnsignedWide)value_of(a, type) * (UnsignedWide)value_of(b, type);
    return (uint64_t)(HAS(step, hi) ? whole >> (step->op == OP_mul24 ? 16 : type.bits) : whole);
}

static uint64_t sum(const Decoded *step, uint64_t a, uint64_t b, bool *carry) {
    LaneType type = step->types[0];
    bool subtracts = step->op == OP_sub || step->op == OP_subc;
    if (HAS(step, wide)) type.bits *= 2;
    if (!HAS(step, sat)) type.class = CLASS_UNSIGNED;
    Wide second =
        value_of(b, type) + (*carry && (step->op == OP_addc || step->op == OP_subc || step->op == OP_madc));
    Wide result = value_of(a, type) + (subtracts ? -second : second);
    if (HAS(step, cc)) *carry = result >> type.bits != 0;
    return (uint64_t)(HAS(step, sat) ? saturated(result, type.class, type.bits) : result);
}

static uint64_t one_lane(const Decoded *step, const uint64_t in[MOST_INPUTS], bool *carry) {
    LaneType type = step->types[0];
    Wide a = value_of(in[0], type), b = value_of(in[1], type), floor = HAS(step, relu) ? 0 : a < b ? a : b;
    uint64_t shift = low_bits(in[1], 32);
    switch (step->op) {
    case OP_mul:
    case OP_mul24: return product(step, in[0], in[1]);
    case OP_mad:
    case OP_madc: return sum(step, product(step, in[0], in[1]), in[2], carry);
    case OP_div: return b ? (uint64_t)(a / b) : UINT64_MAX;
    case OP_rem: return b ? (uint64_t)(a % b) : UINT64_MAX;
    case OP_abs: return (uint64_t)(a < 0 ? -a : a);
    case OP_neg: return (uint64_t)-a;
    case OP_min: return (uint64_t)(a < floor || b < floor ? floor : a < b ? a : b);
    case OP_max: return (uint64_t)(a < floor && b < floor ? floor : a > b ? a : b);
    case OP_sad: return in[2] + (uint64_t)(a < b ? b - a : a - b);
    case OP_and: return in[0] & in[1];
    case OP_or: return in[0] | in[1];
    case OP_xor: return in[0] ^ in[1];
    case OP_not: return ~in[0];
    case OP_lop3: return look_up_bits(in);
    case OP_shl: return shift >= type.bits ? 0 : in[0] << shift;
    case OP_shr: return (uint64_t)(a >> (shift > 64 ? 64 : shift));
    case OP_shf: return funnel_shift(step, in);
    case OP_prmt: return permute(in);
    case OP_bfe: return extract_field(type, in);
    case OP_bfi: return insert_field(in);
    case OP_popc: return (uint64_t)__builtin_popcountll((uint64_t)a);
    case OP_clz: return a ? (unsigned)__builtin_clzll((uint64_t)a) - (64 - type.bits) : type.bits;
    case OP_brev: return reversed(in[0], type.bits);
    case OP_dp2a:
    case OP_dp4a: return dot_product(step, in);
    case OP_cvt: {
        Wide value = value_of(in[0], step->types[1]);
        return extended((uint64_t)(HAS(step, sat) ? saturated(value, type.class, type.bits) : value), type);
    }
    default: return sum(step, in[0], in[1], carry);
    }
}

uint64_t integer_compute(const Decoded *step, const uint64_t in[MOST_INPUTS], bool *carry) {
    if (step->video_lanes) return video(step, in);
    if (step->types[0].lanes == 1) return one_lane(step, in, carry);
    uint64_t high[MOST_INPUTS] = {in[0] >> 16, in[1] >> 16, in[2] >> 16};
    return low_bits(one_lane(step, in, carry), 16) | one_lane(step, high, carry) << 16;
}
