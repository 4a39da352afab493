/* Lays pitched textures over the caller's image for the length of one call, so that it can be gathered from
 * in place.
 *
 * All the planes, channels and items of the image are rows of one tall picture. Only quads that lie inside a
 * plane are gathered, so no edge of a texture is ever seen. */
#ifndef TEXPROBE_RUNTIME_FILTER_SLABS_H
#define TEXPROBE_RUNTIME_FILTER_SLABS_H

#include "job.h"

typedef struct Slabs {
    int count;
    tp_texture *textures[MAX_SLABS];
} Slabs;

/* Makes the job gather, where the image's layout allows it and the work repays it. Otherwise, and after any
 * failure, the job keeps its plain loads, which give the same bits. */
void tp_slabs_open(Slabs *slabs, WarpJob *job, const int image_extent[INDICES], int device, tp_stream stream);

/* The textures last until the work now queued on `stream` is done. */
void tp_slabs_close(Slabs *slabs, tp_stream stream);

#endif
