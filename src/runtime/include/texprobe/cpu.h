/* How the wrappers of <texprobe/host.h> reach the software texture unit. Programs call the wrappers instead.
 *
 * A wrapper describes its PTX instruction in a tp_cpu_call: the opcode as a set of flags, each named after
 * the modifier that it stands for, and the operands as their bits. */
#ifndef TEXPROBE_CPU_H
#define TEXPROBE_CPU_H

#ifdef __cplusplus
extern "C" {
#endif

/* A form has one value from each group, or'ed together. The last of a group is its mask. */
enum {
    TP_CPU_TEX = 0,
    TP_CPU_TLD4 = 1,
    TP_CPU_TXQ = 2,
    TP_CPU_SUQ = 3,
    TP_CPU_SULD = 4,
    TP_CPU_SUST = 5,
    TP_CPU_SURED = 6,
    TP_CPU_OPERATION = 7,

    TP_CPU_1D = 0 << 3,
    TP_CPU_2D = 1 << 3,
    TP_CPU_3D = 2 << 3,
    TP_CPU_A1D = 3 << 3,
    TP_CPU_A2D = 4 << 3,
    TP_CPU_CUBE = 5 << 3,
    TP_CPU_ACUBE = 6 << 3,
    TP_CPU_GEOMETRY = 7 << 3,

    /* The channel that is gathered, or the size that is asked for */
    TP_CPU_R = 0 << 6,
    TP_CPU_G = 1 << 6,
    TP_CPU_B = 2 << 6,
    TP_CPU_A = 3 << 6,
    TP_CPU_WIDTH = TP_CPU_R,
    TP_CPU_HEIGHT = TP_CPU_G,
    TP_CPU_DEPTH = TP_CPU_B,
    TP_CPU_COMPONENT = 3 << 6,

    TP_CPU_TRAP = 0 << 8,
    TP_CPU_CLAMP = 1 << 8,
    TP_CPU_ZERO = 2 << 8,
    TP_CPU_BOUNDARY = 3 << 8,

    /* A surface access moves one, two or four elements of this size */
    TP_CPU_B8 = 0 << 10,
    TP_CPU_B16 = 1 << 10,
    TP_CPU_B32 = 2 << 10,
    TP_CPU_B64 = 3 << 10,
    TP_CPU_ELEMENT = 3 << 10,
    TP_CPU_V2 = 1 << 12,
    TP_CPU_V4 = 2 << 12,
    TP_CPU_VECTOR = 3 << 12,

    TP_CPU_ADD = 0 << 14,
    TP_CPU_MIN = 1 << 14,
    TP_CPU_MAX = 2 << 14,
    TP_CPU_AND = 3 << 14,
    TP_CPU_OR = 4 << 14,
    TP_CPU_REDUCTION = 7 << 14,

    /* Flags of their own */
    TP_CPU_LEVEL = 1 << 17,
    TP_CPU_GRAD = 1 << 18,
    TP_CPU_INTEGER = 1 << 19, /* a fetch's coordinates and level are integers */
    TP_CPU_F16 = 1 << 20,
    TP_CPU_F16X2 = 1 << 21,
    TP_CPU_P = 1 << 22,     /* a store converts to the surface's format, and x counts texels */
    TP_CPU_SIGNED = 1 << 23 /* of a reduction's value */
};

typedef struct tp_cpu_call {
    const char *wrapper; /* its name, for messages */
    unsigned long long handle;
    unsigned form;
    unsigned coordinates[3], layer, level, gradient_x[3], gradient_y[3], offset[3];
    unsigned long long value[4], result[4];
} tp_cpu_call;

/* Fills in `result`, or writes to the surface. A wrapper has no status to return, so where a GPU would trap,
 * or the handle is not one of a CPU texture, this prints why and calls abort(). */
#if defined(__GNUC__)
__attribute__((visibility("default")))
#endif
void tp_cpu_execute(tp_cpu_call *call);

static inline tp_cpu_call tp_cpu_begin(const char *wrapper, int form) {
    tp_cpu_call call = {wrapper, 0, (unsigned)form, {0}, 0, 0, {0}, {0}, {0}, {0}, {0}};
    return call;
}

#ifdef __cplusplus
}
#endif

#endif
