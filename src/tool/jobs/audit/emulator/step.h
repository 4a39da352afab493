/* An instruction of PTX decoded for running: modifiers become fields, and names become numbers. */
#ifndef TEXPROBE_JOBS_AUDIT_EMULATOR_STEP_H
#define TEXPROBE_JOBS_AUDIT_EMULATOR_STEP_H

#include "util/text.h"

#include <stdint.h>

// clang-format off
/* The instructions whose meaning the emulator knows. Those from bra to fence have no type. */
#define KNOWN_OPERATIONS(X) \
    X(mov) X(cvta) X(ld) X(st) X(atom) X(red) X(bra) X(brx) X(call) X(ret) X(trap) X(membar) X(fence) \
    X(selp) X(setp) X(set) X(cvt) X(add) X(addc) X(sub) X(subc) X(mul) X(mad) X(madc) X(mul24) X(fma) \
    X(div) X(rem) X(abs) X(neg) X(min) X(max) X(sad) X(and) X(or) X(xor) X(not) X(lop3) X(shl) X(shr) \
    X(shf) X(prmt) X(bfe) X(bfi) X(popc) X(clz) X(brev) X(dp2a) X(dp4a) X(rcp) X(sqrt) X(rsqrt) X(sin) \
    X(cos) X(lg2) X(ex2) X(tanh) X(copysign) X(vadd) X(vsub) X(vavrg) X(vabsdiff) X(vmin) X(vmax) \
    X(vset)

/* The modifiers that are neither a type, a rounding nor a comparison. */
#define KNOWN_MODIFIERS(X) \
    X(ftz) X(sat) X(approx) X(full) X(relu) X(NaN) X(lo) X(hi) X(wide) X(cc) X(l) X(clamp) X(and) X(or) \
    X(xor) X(add) X(min) X(max) X(inc) X(dec) X(cas) X(exch) X(cta) X(cluster) X(sys) X(acquire) \
    X(release) X(acq_rel) X(sc)
// clang-format on

#define AS_OPERATION(name) OP_##name,
#define AS_MODIFIER(name) MODIFIER_##name,
typedef enum { KNOWN_OPERATIONS(AS_OPERATION) OP_UNKNOWN } Op;
typedef enum { KNOWN_MODIFIERS(AS_MODIFIER) MODIFIER_COUNT } Modifier;
#define HAS(step, name) ((step)->modifiers >> MODIFIER_##name & 1)

typedef enum { CLASS_BITS, CLASS_UNSIGNED, CLASS_SIGNED, CLASS_FLOAT, CLASS_BFLOAT } TypeClass;

/* .f16x2 is two lanes of 16 bits. A predicate has one bit. */
typedef struct {
    TypeClass class;
    unsigned bits, lanes;
} LaneType;

typedef enum { ROUND_NEAREST, ROUND_ZERO, ROUND_DOWN, ROUND_UP } Rounding;

/* A comparison is the set of the outcomes for which it holds. */
enum { ORDER_LESS = 1, ORDER_EQUAL = 2, ORDER_GREATER = 4, ORDER_NONE = 8 };

/* A register plus a number. Register 0 is always zero, so a constant is one too. The name of a parameter or a
 * local variable is a register that holds its address. */
typedef struct {
    size_t reg;
    uint64_t number;
    bool is_negated;
} Term;

typedef struct {
    LIST(Term) terms; /* several for "{a, b}", "a|p" and "(a, b)" */
    bool is_address;
} Operand;

typedef struct {
    Op op;
    const char *opcode;
    const char
        *name; /* the opcode without what is only spelling; for a load or store, its cache hint or NULL */
    uint32_t modifiers;
    LaneType types[3];
    Rounding rounding;
    bool has_rounding, rounds_to_integer;
    unsigned comparison;
    unsigned video_lanes;
    Term guard;
    LIST(Operand) operands;
    LIST(size_t) targets; /* of a branch, as indexes of steps */
    const char *callee;
} Decoded;

static inline uint64_t low_bits(uint64_t value, unsigned count) {
    return count >= 64 ? value : value & (((uint64_t)1 << count) - 1);
}

static inline uint64_t sign_bit(LaneType type) {
    return (uint64_t)1 << ((type.bits - 1) & 63);
}

static inline bool is_floating(LaneType type) {
    return type.class >= CLASS_FLOAT;
}

/* The value's low bits, extended as the type's sign asks. */
static inline uint64_t extended(uint64_t value, LaneType type) {
    uint64_t sign = type.class == CLASS_SIGNED ? sign_bit(type) : 0;
    return (low_bits(value, type.bits) ^ sign) - sign;
}

#endif
