/* Runs one instruction for a wrapper of host.h: checks that it suits the handle, and passes it on. */
#include "fetch.h"
#include "surface.h"

/* The GPU keeps 1D and 2D textures as 2D layered ones, so it reads any of the three as another. Likewise the
 * two kinds of cubemap. */
static int texture_family(const Shape *shape) {
    if (shape->cubemap) return 0;
    return shape->axes == 1 && !shape->layered ? 2 : shape->axes;
}

static bool suits(const Resource *resource, const tp_cpu_call *call) {
    const Shape *geometry = tp_cpu_geometry(call), *shape = resource->shape;
    if (resource->is_surface) /* a cubemap's faces are its layers */
        return geometry->axes == shape->axes && geometry->layered == (shape->layered || shape->cubemap);
    bool reads_buffer = call->form & TP_CPU_INTEGER && geometry->axes == 1 && !geometry->layered;
    /* The compiled code leaves the upper bits of a lone offset in place, where they move the row. */
    if (geometry->axes < shape->axes && call->offset[0]) return false;
    return reads_buffer == resource->is_buffer && texture_family(geometry) == texture_family(shape);
}

/* The axis after a shape's own counts its layers. A size that does not exist is 0, but a 1D array is one row.
 */
static int32_t query(const Resource *resource, const tp_cpu_call *call) {
    const Shape *shape = resource->shape;
    int axis = form_field(call, TP_CPU_COMPONENT);
    if (call->level >= (uint32_t)resource->level_count) return 0;
    if (axis < shape->axes) return resource->levels[call->level].size[axis];
    if (axis > shape->axes) return 0;
    if (resource->is_surface) return shape->layered || shape->cubemap ? tp_cpu_surface_slices(resource) : 0;
    return shape->layered ? resource->layers : axis == 1 && !resource->is_buffer;
}

static void read_texture(const Resource *texture, tp_cpu_call *call) {
    uint32_t channels[MOST_CHANNELS];
    if ((call->form & TP_CPU_OPERATION) == TP_CPU_TLD4)
        tp_cpu_gather(texture, call, channels);
    else
        tp_cpu_fetch(texture, call, channels);
    for (int i = 0; i < MOST_CHANNELS; i++) {
        if (call->form & TP_CPU_F16X2)
            call->result[i / 2] |= tp_cpu_nearest_half(channels[i]) << (i % 2 * 16);
        else
            call->result[i] = call->form & TP_CPU_F16 ? tp_cpu_nearest_half(channels[i]) : channels[i];
    }
}

void tp_cpu_execute(tp_cpu_call *call) {
    unsigned operation = call->form & TP_CPU_OPERATION;
    const Resource *resource = tp_cpu_resolve(call, operation >= TP_CPU_SUQ);
    memset(call->result, 0, sizeof call->result);
    if (operation == TP_CPU_TXQ || operation == TP_CPU_SUQ)
        call->result[0] = (unsigned long long)query(resource, call);
    else if (!suits(resource, call))
        tp_cpu_stop(call,
                    "the texture's shape is %s, on which this instruction is undefined. Use the wrapper for "
                    "that shape.",
                    resource->shape->name);
    else if (resource->is_surface)
        tp_cpu_access_surface(resource, call);
    else
        read_texture(resource, call);
}
