/* A handle is a resource's address, with a tag and a generation in the bits that no address uses. A GPU's
 * handles are small numbers, so the tag tells them apart. A destroyed resource is kept for the next texture
 * and never freed, so a stale handle can still be looked at, and its generation gives it away. */
#include "resource.h"

#include "error.h"
#include "unit.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { ADDRESS_BITS = 48, GENERATIONS = 1 << 11, TAG_SHIFT = 59, TAG = 0xD };

/* The driver's limit, in levels. */
enum { MOST_LOD_BIAS = 15 };

static pthread_mutex_t spares_lock = PTHREAD_MUTEX_INITIALIZER;
static Resource *spares;

tp_status tp_cpu_check(const tp_texture_desc *desc) {
    const tp_format_info *format = tp_find_format(desc->format);
    if (is_compressed(format))
        return INVALID("format is %s and on_cpu is set, but the software texture unit does not decode "
                       "block-compressed formats. Decompress the texels, or use a GPU.",
                       format->name);
    if (desc->max_anisotropy > 1)
        return INVALID(
            "max_anisotropy is %u and on_cpu is set, but the software texture unit has no anisotropic "
            "filter. Set it to 0, or use a GPU.",
            desc->max_anisotropy);
    return TP_OK;
}

static Resource *find(unsigned long long handle) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): a handle is an integer in CUDA's signatures */
    return (Resource *)(uintptr_t)(handle & ((1ULL << ADDRESS_BITS) - 1));
}

const Resource *tp_cpu_resource(unsigned long long handle) {
    return find(handle);
}

static tp_status publish(const Resource *described, unsigned long long *handle) {
    pthread_mutex_lock(&spares_lock);
    Resource *resource = spares;
    if (resource) spares = resource->next_spare;
    pthread_mutex_unlock(&spares_lock);

    unsigned generation = resource ? (resource->generation + 1) % GENERATIONS : 0;
    if (!resource) resource = malloc(sizeof *resource);
    if (!resource) return OUT_OF_HOST_MEMORY();
    *resource = *described;
    resource->generation = generation;
    *handle = resource->handle = (unsigned long long)TAG << TAG_SHIFT |
                                 (unsigned long long)generation << ADDRESS_BITS | (uintptr_t)resource;
    return TP_OK;
}

void tp_cpu_destroy(unsigned long long handle) {
    if (!handle) return;
    Resource *resource = find(handle);
    resource->handle = 0;
    pthread_mutex_lock(&spares_lock);
    resource->next_spare = spares;
    spares = resource;
    pthread_mutex_unlock(&spares_lock);
}

static Level describe_level(const tp_texture_desc *filled, size_t number, const CpuLevel *memory) {
    Extent extent = tp_level_extent(filled, number);
    size_t texel_bytes = tp_find_format(filled->format)->block_bytes;
    size_t pitch_bytes = or_default(memory->pitch_bytes, extent.width * texel_bytes);
    size_t depth = filled->shape == TP_SHAPE_3D ? extent.slices : 1;
    int64_t side = larger((int64_t)extent.width, (int64_t)extent.height);
    int depth_bits = 21 + (depth > 2300); /* measured: it is no power of two */
    int plane_bits = (int)larger(21 + (side > 1 << 13) + (side > 1 << 16), depth_bits);
    return (Level){memory->texels,
                   {(int32_t)extent.width, (int32_t)extent.height, (int32_t)depth},
                   {plane_bits, plane_bits, depth_bits},
                   {texel_bytes, pitch_bytes, pitch_bytes * extent.height}};
}

static Resource describe_texels(const tp_texture_desc *filled, bool is_surface) {
    Resource resource = {.shape = tp_find_shape(filled->shape),
                         .is_surface = is_surface,
                         .is_buffer = filled->shape == TP_SHAPE_BUFFER,
                         .is_packed = filled->format == TP_FORMAT_UNORM10X3_2,
                         .channels = (int)tp_find_format(filled->format)->channels,
                         .layers = (int32_t)filled->layers,
                         .level_count = is_surface ? 1 : (int32_t)filled->levels};
    for (int channel = 0; channel < resource.channels; channel++)
        resource.encodings[channel] = tp_cpu_encoding(filled, channel, is_surface);
    return resource;
}

static int32_t lod_steps(float lod, int32_t most_levels) {
    int64_t steps = smaller(to_fixed(bits_of(lod) & ~FLOAT_SIGN, STEP_BITS), (int64_t)most_levels * STEPS);
    return (int32_t)(lod < 0 ? -steps : steps);
}

static void describe_sampler(const tp_texture_desc *filled, Resource *texture) {
    texture->is_linear = filled->filter == TP_FILTER_LINEAR;
    texture->blends_levels = filled->mipmap_filter == TP_FILTER_LINEAR && filled->levels > 1;
    texture->has_normalized_coords = tp_has_normalized_coords(filled);
    texture->is_seamless = filled->seamless;
    for (int axis = 0; axis < 3; axis++)
        texture->address[axis] = axis < texture->shape->axes ? filled->address[axis] : TP_ADDRESS_CLAMP;
    int32_t last = texture->level_count - 1;
    texture->lod_bias = lod_steps(filled->lod_bias, MOST_LOD_BIAS);
    texture->min_lod = lod_steps(filled->min_lod, last);
    texture->max_lod = filled->max_lod > 0 ? lod_steps(filled->max_lod, last) : last * STEPS;
    for (int channel = 0; channel < texture->channels; channel++) {
        Encoding encoding = texture->is_packed ? ENCODING_UNORM16 : texture->encodings[channel];
        double value = filled->border_color[channel];
        tp_cpu_encode(texture->border, encoding, channel,
                      encoding >= ENCODING_U8 ? (uint32_t)(int64_t)value : bits_of((float)value));
    }
}

tp_status tp_cpu_texture_create(const tp_texture_desc *filled, const CpuLevel *levels,
                                unsigned long long *handle) {
    Resource texture = describe_texels(filled, false);
    for (size_t level = 0; level < filled->levels; level++)
        texture.levels[level] = describe_level(filled, level, &levels[level]);
    describe_sampler(filled, &texture);
    return publish(&texture, handle);
}

tp_status tp_cpu_surface_create(const tp_texture_desc *filled, size_t level, const CpuLevel *memory,
                                unsigned long long *handle) {
    Resource surface = describe_texels(filled, true);
    surface.levels[0] = describe_level(filled, level, memory);
    return publish(&surface, handle);
}

void tp_cpu_stop(const tp_cpu_call *call, const char *format, ...) {
    char message[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fflush(stdout);
    fprintf(stderr, "%s: %s\n", call->wrapper, message);
    abort();
}

const Shape *tp_cpu_geometry(const tp_cpu_call *call) {
    static const tp_shape shapes[] = {TP_SHAPE_1D,
                                      TP_SHAPE_2D,
                                      TP_SHAPE_3D,
                                      TP_SHAPE_1D_LAYERED,
                                      TP_SHAPE_2D_LAYERED,
                                      TP_SHAPE_CUBEMAP,
                                      TP_SHAPE_CUBEMAP_LAYERED,
                                      TP_SHAPE_2D};
    return tp_find_shape(shapes[form_field(call, TP_CPU_GEOMETRY)]);
}

const Resource *tp_cpu_resolve(const tp_cpu_call *call, bool wants_surface) {
    const char *getter = wants_surface ? "tp_texture_surface" : "tp_texture_handle";
    if (!call->handle)
        tp_cpu_stop(call, "the handle is 0. Pass what %s returns for a texture that is on_cpu%s.", getter,
                    wants_surface ? " and writable" : "");
    if (call->handle >> TAG_SHIFT != TAG)
        tp_cpu_stop(call,
                    "the handle %#llx is a GPU's, or none at all, and this call runs on the CPU. Create the "
                    "texture with on_cpu, or make the call in a kernel.",
                    call->handle);
    const Resource *resource = find(call->handle);
    if (resource->handle != call->handle)
        tp_cpu_stop(call, "the texture of this handle has been destroyed. Keep it until its last use.");
    if (resource->is_surface != wants_surface)
        tp_cpu_stop(call, "the handle is a %s's. Pass what %s returns.",
                    wants_surface ? "texture" : "surface", getter);
    return resource;
}
