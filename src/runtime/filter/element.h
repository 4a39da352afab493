/* Reads and writes the elements of arrays whose type is known only at run time, on the GPU and the CPU.
 *
 * An element moves as bits of one of four widths, and is converted in a second step. The bits may as well
 * come from a gather, and a kernel needs one copy of its loads for each width instead of one for each
 * type. */
#ifndef TEXPROBE_RUNTIME_FILTER_ELEMENT_H
#define TEXPROBE_RUNTIME_FILTER_ELEMENT_H

#include "types.h"

#include <texprobe/filter.h>

#ifdef __CUDA_ARCH__
#define LOAD(Type, data, offset) __ldg((const Type *)(data) + (offset))
#define TIMES __dmul_rn
#define RECIPROCAL(value) __fdividef(1, value)
#define ROLLED _Pragma("unroll 1")
#else
#define LOAD(Type, data, offset) ((const Type *)(data))[offset]
#define TIMES(a, b) ((a) * (b))
#define RECIPROCAL(value) (1 / (value))
#define ROLLED
#endif

typedef unsigned long long Bits;
typedef union Wide {
    Bits bits;
    double value;
} Wide;

TP_INLINE int width_of(tp_type type) {
    return TYPE_BYTES(type);
}

TP_INLINE Bits load_bits(const tp_array *array, long long offset) {
    int width = width_of(array->type);
    if (width == 4) return LOAD(unsigned, array->data, offset);
    if (width == 2) return LOAD(unsigned short, array->data, offset);
    if (width == 1) return LOAD(unsigned char, array->data, offset);
    return LOAD(Bits, array->data, offset);
}

TP_INLINE void store_bits(const tp_array *array, long long offset, Bits bits) {
    int width = width_of(array->type);
    if (width == 4)
        ((unsigned *)array->data)[offset] = (unsigned)bits;
    else if (width == 2)
        ((unsigned short *)array->data)[offset] = (unsigned short)bits;
    else if (width == 1)
        ((unsigned char *)array->data)[offset] = (unsigned char)bits;
    else
        ((Bits *)array->data)[offset] = bits;
}

#ifdef __CUDA_ARCH__
TP_INLINE float from_half(unsigned bits) {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"((unsigned short)bits));
    return value;
}

TP_INLINE unsigned to_half(float value) {
    unsigned short bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
}
#else
/* A half's bits, moved to a float's places, are its value over 2^112: the difference of the exponents'
 * biases. */
TP_INLINE float from_half(unsigned bits) {
    unsigned sign = (bits & 0x8000U) << 16, moved = (bits & 0x7FFFU) << 13;
    if ((bits & 0x7C00U) == 0x7C00U) return tp_bits_to_float(sign | 0x7F800000U | moved);
    return tp_bits_to_float(sign | moved) * 0x1p112F;
}

TP_INLINE unsigned to_half(float value) {
    unsigned sign = tp_float_to_bits(value) >> 16 & 0x8000U, bits = tp_float_to_bits(value) & 0x7FFFFFFFU;
    float size = tp_bits_to_float(bits);
    if (!(size < 65520.0F)) return sign | (bits > 0x7F800000U ? 0x7E00U : 0x7C00U);
    /* Subnormal halves are 2^-24 apart, as are the floats from 0.5 on. */
    if (size < 0x1p-14F) return sign | (tp_float_to_bits(size + 0.5F) - tp_float_to_bits(0.5F));
    return sign | (bits - (112U << 23) + 0xFFFU + (bits >> 13 & 1U)) >> 13;
}
#endif

TP_INLINE unsigned to_bfloat(float value) {
    unsigned bits = tp_float_to_bits(value);
    return value != value ? 0x7FC0U : (bits + 0x7FFFU + (bits >> 16 & 1U)) >> 16;
}

/* For a type of up to 4 bytes. */
TP_INLINE float decode_narrow(tp_type type, unsigned bits) {
    int unused = 32 - 8 * width_of(type);
    if (type == TP_TYPE_F32) return tp_bits_to_float(bits);
    if (type == TP_TYPE_F16) return from_half(bits);
    if (type == TP_TYPE_BF16) return tp_bits_to_float(bits << 16);
    return IS_SIGNED(type) ? (float)((int)(bits << unused) >> unused) : (float)bits;
}

TP_INLINE double decode_double(Bits bits) {
    Wide wide = {bits};
    return wide.value;
}

TP_INLINE float decode(tp_type type, Bits bits) {
    if (width_of(type) < 8) return decode_narrow(type, (unsigned)bits);
    if (type == TP_TYPE_F64) return (float)decode_double(bits);
    return type == TP_TYPE_S64 ? (float)(long long)bits : (float)bits;
}

/* For a floating type of up to 4 bytes. */
TP_INLINE unsigned encode_float(tp_type type, float value) {
    return type == TP_TYPE_F32   ? tp_float_to_bits(value)
           : type == TP_TYPE_F16 ? to_half(value)
                                 : to_bfloat(value);
}

/* Rounds halves away from zero, and saturates. NaN becomes 0. */
TP_INLINE Bits encode_integer(tp_type type, double value) {
    Bits most = ~0ULL >> (64 - 8 * width_of(type) + IS_SIGNED(type));
    /* NOLINTNEXTLINE(bugprone-incorrect-roundings): as SciPy rounds */
    if (value > 0) return value + 0.5 >= (double)most ? most : (Bits)(value + 0.5);
    if (!(value < 0) || !IS_SIGNED(type)) return 0;
    return 0.5 - value >= (double)most + 1 ? ~most : 0 - (Bits)(0.5 - value);
}

TP_INLINE Bits encode(tp_type type, double value) {
    Wide wide;
    wide.value = value;
    if (!IS_FLOATING(type)) return encode_integer(type, value);
    return type == TP_TYPE_F64 ? wide.bits : encode_float(type, (float)value);
}

/* Exact wherever `to` can hold the value, and a double too. Labels keep all 64 bits within their own type. */
TP_INLINE Bits convert(tp_type from, tp_type to, Bits bits) {
    if (from == to) return bits;
    double value = from == TP_TYPE_F64                          ? decode_double(bits)
                   : from == TP_TYPE_S64                        ? (double)(long long)bits
                   : from == TP_TYPE_S32                        ? (double)(int)bits
                   : from == TP_TYPE_U32 || from == TP_TYPE_U64 ? (double)bits
                                                                : (double)decode_narrow(from, (unsigned)bits);
    return encode(to, value);
}

TP_INLINE float load_float(const tp_array *array, long long offset) {
    if (array->type == TP_TYPE_F32) return LOAD(float, array->data, offset);
    return decode(array->type, load_bits(array, offset));
}

TP_INLINE void store_float(const tp_array *array, long long offset, float value) {
    if (array->type == TP_TYPE_F32)
        ((float *)array->data)[offset] = value;
    else
        store_bits(array, offset, encode(array->type, value));
}

/* An element of the output, but for its channel. */
typedef struct Point {
    int x, y, z, item;
} Point;

TP_INLINE long long offset_of(const tp_array *array, Point point, int channel) {
    const ptrdiff_t *stride = array->stride;
    return point.x * stride[X] + point.y * stride[Y] + point.z * stride[Z] + channel * stride[CHANNEL] +
           point.item * stride[ITEM];
}

/* The texel that index `i` stands for, or -1 for the fill value. Takes a step for each length outside. */
TP_INLINE int fold_index(tp_edge edge, int i, int size) {
    if ((unsigned)i < (unsigned)size) return i;
    if (edge == TP_EDGE_BORDER) return -1;
    if (edge == TP_EDGE_CLAMP || size == 1) return i < 0 ? 0 : size - 1;
    int repeated = edge == TP_EDGE_MIRROR;
    ROLLED do {
        if (edge == TP_EDGE_WRAP)
            i += i < 0 ? size : -size;
        else
            i = i < 0 ? -i - repeated : 2 * size - 2 + repeated - i;
    }
    while ((unsigned)i >= (unsigned)size);
    return i;
}

#endif
