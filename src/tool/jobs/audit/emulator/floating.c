#include "jobs/audit/emulator/floating.h"

#include <fenv.h>
#include <math.h>

static unsigned fraction_bits(LaneType type) {
    return type.bits == 64 ? 52 : type.bits == 32 ? 23 : type.class == CLASS_BFLOAT ? 7 : 10;
}

static uint64_t infinity_bits(LaneType type) {
    return (sign_bit(type) - 1) & ~low_bits(UINT64_MAX, fraction_bits(type));
}

static int exponent_bias(LaneType type) {
    return (int)(infinity_bits(type) >> fraction_bits(type)) / 2;
}

long double float_decode(uint64_t bits, LaneType type) {
    unsigned fraction = fraction_bits(type);
    uint64_t magnitude = low_bits(bits, type.bits - 1), exponent = magnitude >> fraction;
    uint64_t digits = low_bits(magnitude, fraction) | (uint64_t)(exponent != 0) << fraction;
    double value =
        ldexp((double)digits, (int)(exponent ? exponent : 1) - exponent_bias(type) - (int)fraction);
    if (magnitude >= infinity_bits(type)) value = magnitude == infinity_bits(type) ? INFINITY : NAN;
    return bits & sign_bit(type) ? -value : value;
}

static long double to_integer(long double value, Rounding rounding) {
    switch (rounding) {
    case ROUND_ZERO: return truncl(value);
    case ROUND_DOWN: return floorl(value);
    case ROUND_UP: return ceill(value);
    default: return rintl(value);
    }
}

/* The digits are added to the exponent's field, so that one which rounds up to the next power of two carries.
 */
uint64_t float_encode(long double value, LaneType type, Rounding rounding) {
    uint64_t sign = signbit(value) ? sign_bit(type) : 0, infinity = infinity_bits(type);
    if (isnan(value)) return sign_bit(type) - 1;
    if (isinf(value) || value == 0) return sign | (value == 0 ? 0 : infinity);
    int fraction = (int)fraction_bits(type), bias = exponent_bias(type), exponent = ilogbl(value);
    if (exponent > bias) {
        bool stays_finite = rounding == ROUND_ZERO || rounding == (sign ? ROUND_UP : ROUND_DOWN);
        return sign | (infinity - stays_finite);
    }
    if (exponent < 1 - bias) exponent = 1 - bias;
    uint64_t digits = (uint64_t)fabsl(to_integer(ldexpl(value, fraction - exponent), rounding));
    return sign | (((uint64_t)(exponent + bias - 1) << fraction) + digits);
}

static uint64_t flushed(uint64_t bits, LaneType type) {
    return bits & infinity_bits(type) ? bits : bits & sign_bit(type);
}

unsigned float_order(uint64_t a, uint64_t b, LaneType type, bool flushes) {
    long double x = float_decode(flushes ? flushed(a, type) : a, type),
                y = float_decode(flushes ? flushed(b, type) : b, type);
    return x < y ? ORDER_LESS : x > y ? ORDER_GREATER : x == y ? ORDER_EQUAL : ORDER_NONE;
}

static double extreme(const Decoded *step, double a, double b) {
    if (isnan(a) || isnan(b)) return HAS(step, NaN) ? NAN : isnan(a) ? b : a;
    bool is_less = a < b || (a == b && signbit(a));
    return is_less == (step->op == OP_min) ? a : b;
}

/* The operands are volatile so that the compiler keeps the arithmetic between the changes of rounding mode.
 */
static double in_doubles(const Decoded *step, const volatile double *in) {
    switch (step->op) {
    case OP_add: return in[0] + in[1];
    case OP_sub: return in[0] - in[1];
    case OP_mul: return in[0] * in[1];
    case OP_div: return in[0] / in[1];
    case OP_rcp: return 1 / in[0];
    case OP_sqrt: return sqrt(in[0]);
    case OP_rsqrt: return 1 / sqrt(in[0]);
    case OP_sin: return sin(in[0]);
    case OP_cos: return cos(in[0]);
    case OP_lg2: return log2(in[0]);
    case OP_ex2: return exp2(in[0]);
    case OP_tanh: return tanh(in[0]);
    case OP_min:
    case OP_max: return extreme(step, in[0], in[1]);
    /* Rounding this twice, to double and then to float, could differ from rounding it once. */
    default:
        return step->types[0].bits == 32 ? fmaf((float)in[0], (float)in[1], (float)in[2])
                                         : fma(in[0], in[1], in[2]);
    }
}

static double rounded_as_asked(const Decoded *step, const volatile double *in) {
    static const int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    if (step->rounding == ROUND_NEAREST) return in_doubles(step, in);
    fesetround(modes[step->rounding]);
    volatile double result = in_doubles(step, in);
    fesetround(FE_TONEAREST);
    return result;
}

static uint64_t float_to_integer(const Decoded *step, long double value) {
    LaneType type = step->types[0];
    long double lowest = type.class == CLASS_SIGNED ? -ldexpl(1, (int)type.bits - 1) : 0;
    /* A NaN gives 0 only where both sides are narrower than 64 bits. */
    if (isnan(value))
        return type.bits == 64 || step->types[1].bits == 64 ? extended(sign_bit(type), type) : 0;
    value = fminl(fmaxl(to_integer(value, step->rounding), lowest), lowest + ldexpl(1, (int)type.bits) - 1);
    return value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
}

static long double source_value(uint64_t bits, LaneType type, bool flushes) {
    if (is_floating(type)) return float_decode(flushes ? flushed(bits, type) : bits, type);
    return type.class == CLASS_SIGNED ? (long double)(int64_t)extended(bits, type)
                                      : (long double)extended(bits, type);
}

static long double arithmetic_value(const Decoded *step, const uint64_t in[MOST_INPUTS], bool flushes,
                                    Arithmetic arithmetic) {
    LaneType type = step->types[0];
    volatile double values[3];
    for (size_t i = 0; i < COUNT(values); i++) values[i] = (double)source_value(in[i], type, flushes);
    if (arithmetic == ARITHMETIC_LEVELLED && (step->op == OP_fma || step->op == OP_mad)) {
        values[0] = (double)float_decode(float_encode(values[0] * values[1], type, step->rounding), type);
        values[1] = 1;
    }
    return rounded_as_asked(step, values);
}

static uint64_t one_lane(const Decoded *step, const uint64_t in[MOST_INPUTS], Arithmetic arithmetic) {
    LaneType type = step->types[0];
    bool flushes = HAS(step, ftz) && arithmetic == ARITHMETIC_FAITHFUL;
    uint64_t sign = sign_bit(type), first = flushes && step->op != OP_cvt ? flushed(in[0], type) : in[0];
    if (step->op == OP_abs) return first & ~sign;
    if (step->op == OP_neg) return first ^ sign;
    if (step->op == OP_copysign) return (in[0] & sign) | (in[1] & ~sign);

    long double value = step->op == OP_cvt ? source_value(in[0], step->types[1], flushes)
                                           : arithmetic_value(step, in, flushes, arithmetic);
    if (!is_floating(type)) return float_to_integer(step, value);
    if (step->rounds_to_integer) value = to_integer(value, step->rounding);
    if (HAS(step, sat)) value = value > 0 ? fminl(value, 1) : 0;
    if (HAS(step, relu) && signbit(value) && !isnan(value)) value = 0;
    uint64_t bits = float_encode(value, type, step->rounding);
    bool is_inexact = float_decode(bits, type) != value && isfinite(float_decode(bits, type));
    if ((HAS(step, approx) || HAS(step, full)) && arithmetic == ARITHMETIC_FAITHFUL && is_inexact &&
        (bits & ~sign))
        bits ^= 1;
    return flushes ? flushed(bits, type) : bits;
}

uint64_t float_compute(const Decoded *step, const uint64_t in[MOST_INPUTS], Arithmetic arithmetic) {
    if (step->types[0].lanes == 1) return one_lane(step, in, arithmetic);
    /* A conversion to a pair takes its two sources apart, the high one first. */
    uint64_t low[MOST_INPUTS] = {step->op == OP_cvt ? in[1] : in[0], in[1], in[2]};
    uint64_t high[MOST_INPUTS] = {step->op == OP_cvt ? in[0] : in[0] >> 16, in[1] >> 16, in[2] >> 16};
    return low_bits(one_lane(step, low, arithmetic), 16) | one_lane(step, high, arithmetic) << 16;
}
