/* What a call must return or store, worked out on the CPU from the CUDA Programming Guide and the PTX ISA. */
#ifndef TEXPROBE_CONFORMANCE_FORMULA_H
#define TEXPROBE_CONFORMANCE_FORMULA_H

#include "meaning.h"

/* The arguments of one call, as the wrapper receives them. */
typedef struct {
    double at[3];
    double layer; /* on a cubemap's surface, 6 * layer + face */
    double level;
    double gradients[2][4];
    double offset[3];
    double selector;
    Slot value;
} Point;

typedef struct {
    double channels[4];
    double tolerance;
    bool is_resident;
} Expected;

/* The axis of a cubemap's direction that picks the face. */
int major_axis(const Point *point);
/* The texel of a surface that a call touches. Returns false if it touches none. */
bool formula_target(const Meaning *meaning, const Image *image, const Point *point, Texel *texel);
Expected formula_result(const Meaning *meaning, const Setup *setup, const Point *point);
/* Applies a store or a reduction to the packed texels in `bytes`. */
void formula_store(const Meaning *meaning, const Image *image, const Point *point, unsigned char *bytes);

#endif
