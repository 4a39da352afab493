/* The math names that CUDA 12 removed. Each was another name for an intrinsic that is still there.
 * A name that is a macro already is left alone, so -Dsaturate=saturate frees that name. */
#ifndef TEXPROBE_LEGACY_MATH_H
#define TEXPROBE_LEGACY_MATH_H

#include "fallback.h"

#ifndef saturate
TP_LEGACY_FUNCTION float saturate(tp_legacy_number<float> x) {
    return __saturatef(x.value);
}
#endif

#ifndef mul24
TP_LEGACY_FUNCTION int mul24(tp_legacy_number<int> x, tp_legacy_number<int> y) {
    return __mul24(x.value, y.value);
}
#endif

#ifndef umul24
TP_LEGACY_FUNCTION unsigned umul24(tp_legacy_number<unsigned> x, tp_legacy_number<unsigned> y) {
    return __umul24(x.value, y.value);
}
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types.
#define TP_LEGACY_PRODUCT(name, intrinsic, Result, X, Y)                                                     \
    TP_LEGACY_FUNCTION Result name(tp_legacy_exactly<X> x, tp_legacy_exactly<Y> y) {                         \
        return intrinsic(static_cast<Result>(x.value), static_cast<Result>(y.value));                        \
    }
/* The product is signed only if both factors are. */
#define TP_LEGACY_HIGH_HALF(name, Signed)                                                                    \
    TP_LEGACY_PRODUCT(name, __##name, Signed, Signed, Signed)                                                \
    TP_LEGACY_PRODUCT(name, __u##name, unsigned Signed, unsigned Signed, unsigned Signed)                    \
    TP_LEGACY_PRODUCT(name, __u##name, unsigned Signed, Signed, unsigned Signed)                             \
    TP_LEGACY_PRODUCT(name, __u##name, unsigned Signed, unsigned Signed, Signed)

#define TP_LEGACY_SAME_BITS(name, To, From)                                                                  \
    TP_LEGACY_FUNCTION To name(tp_legacy_number<From> x) {                                                   \
        return __##name(x.value);                                                                            \
    }

#define TP_LEGACY_ROUNDED(name, To, From, usual)                                                             \
    TP_LEGACY_FUNCTION To name(tp_legacy_number<From> x) {                                                   \
        return __##name##usual(x.value);                                                                     \
    }                                                                                                        \
    TP_LEGACY_FUNCTION To name(tp_legacy_number<From> x, tp_legacy_number<cudaRoundMode> mode) {             \
        switch (mode.value) {                                                                                \
        case cudaRoundNearest: return __##name##_rn(x.value);                                                \
        case cudaRoundPosInf: return __##name##_ru(x.value);                                                 \
        case cudaRoundMinInf: return __##name##_rd(x.value);                                                 \
        default: return __##name##_rz(x.value);                                                              \
        }                                                                                                    \
    }
// NOLINTEND(bugprone-macro-parentheses)

#ifndef mulhi
TP_LEGACY_HIGH_HALF(mulhi, int)
#endif
#ifndef mul64hi
TP_LEGACY_HIGH_HALF(mul64hi, long long)
#endif
#ifndef float_as_int
TP_LEGACY_SAME_BITS(float_as_int, int, float)
#endif
#ifndef float_as_uint
TP_LEGACY_SAME_BITS(float_as_uint, unsigned, float)
#endif
#ifndef int_as_float
TP_LEGACY_SAME_BITS(int_as_float, float, int)
#endif
#ifndef uint_as_float
TP_LEGACY_SAME_BITS(uint_as_float, float, unsigned)
#endif
#ifndef float2int
TP_LEGACY_ROUNDED(float2int, int, float, _rz)
#endif
#ifndef float2uint
TP_LEGACY_ROUNDED(float2uint, unsigned, float, _rz)
#endif
#ifndef int2float
TP_LEGACY_ROUNDED(int2float, float, int, _rn)
#endif
#ifndef uint2float
TP_LEGACY_ROUNDED(uint2float, float, unsigned, _rn)
#endif

#undef TP_LEGACY_PRODUCT
#undef TP_LEGACY_HIGH_HALF
#undef TP_LEGACY_SAME_BITS
#undef TP_LEGACY_ROUNDED

#endif
