/* tp_sample on the CPU: in runs where bulk.c can, and otherwise one fetch at a time. */
#include "bulk.h"
#include "fetch.h"
#include "unit.h"

static void sample_one(const Resource *texture, const tp_sample_desc *points, size_t point) {
    size_t axes = texture->shape->cubemap ? 3 : (size_t)texture->shape->axes;
    tp_cpu_call call = tp_cpu_begin("tp_sample", texture->is_buffer ? TP_CPU_INTEGER : TP_CPU_LEVEL);
    for (size_t axis = 0; axis < axes && axis < 3; axis++)
        call.coordinates[axis] = texture->is_buffer ? (uint32_t)points->indices[point]
                                                    : bits_of(points->coords[point * axes + axis]);
    call.layer = (uint32_t)(points->layers ? points->layers[point] : points->layer);
    if (!texture->is_buffer) call.level = bits_of(points->lods ? points->lods[point] : points->lod);
    uint32_t result[MOST_CHANNELS], *out = (uint32_t *)points->out + point * (size_t)texture->channels;
    tp_cpu_fetch(texture, &call, result);
    for (int channel = 0; channel < texture->channels; channel++)
        memcpy(&out[channel], &result[channel], sizeof *out);
}

void tp_cpu_sample(unsigned long long handle, const tp_sample_desc *points) {
    const Resource *texture = tp_cpu_resource(handle);
    bool in_bulk = tp_cpu_bulk_suits(texture);
    for (size_t first = 0; first < points->count; first += RUN_POINTS) {
        int32_t is_left[RUN_POINTS];
        int count = (int)smaller((int64_t)(points->count - first), RUN_POINTS);
        if (in_bulk && !tp_cpu_bulk_sample(texture, points, first, count, is_left)) continue;
        for (int i = 0; i < count; i++)
            if (!in_bulk || is_left[i]) sample_one(texture, points, first + (size_t)i);
    }
}
