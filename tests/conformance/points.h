/* Chooses the arguments of the calls, the same on every run, and puts each in its parameter's slot. */
#ifndef TEXPROBE_CONFORMANCE_POINTS_H
#define TEXPROBE_CONFORMANCE_POINTS_H

#include "formula.h"

enum { POINTS = 96, POISON = 0xA5 };

/* No two arguments of a point are equal, and none lies where rounding would decide which texel is read. */
void points_draw(const Meaning *meaning, const Setup *setup, int selector, Point points[POINTS]);
/* Goes by the parameters' names. Returns NULL, or the name of one that it does not know. All else in `call`
 * is POISON. */
const char *point_pack(const Function *function, const Point *point, uint64_t handle, Call *call);
/* The slot through which a sparse fetch reports residency; or NULL. */
const Slot *call_residency(const Function *function, const Call *call);
/* "x = 3.25, y = 7.625" */
const char *point_print(Arena *arena, const Function *function, const Point *point);

#endif
