/* Copies boxes of texels between a texture and host or device memory. */
#ifndef TEXPROBE_RUNTIME_COPY_H
#define TEXPROBE_RUNTIME_COPY_H

#include <texprobe/runtime.h>

typedef enum Direction { COPY_TO_TEXTURE, COPY_FROM_TEXTURE } Direction;

/* Checks the region and queues the copy. The texture's device is current. */
tp_status tp_copy_region(const tp_texture *texture, const tp_region *region, void *data, Direction direction,
                         tp_stream stream);

#endif
