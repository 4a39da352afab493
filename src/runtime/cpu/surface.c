/* A surface is rows of bytes. An access need not have the size of a texel, but must be aligned to its own. */
#include "surface.h"

#include <stdio.h>

/* The instruction keeps only the low bits of a layer. */
enum { LAYER_MASK = 0xFFFF };

int32_t tp_cpu_surface_slices(const Resource *surface) {
    return surface->levels[0].size[2] * surface->layers * (surface->shape->cubemap ? CUBE_FACES : 1);
}

static size_t element_bytes(const tp_cpu_call *call) {
    return (size_t)1 << form_field(call, TP_CPU_ELEMENT);
}

static int element_count(const tp_cpu_call *call) {
    return 1 << form_field(call, TP_CPU_VECTOR);
}

static _Noreturn void stop_at(const Resource *surface, const tp_cpu_call *call, int64_t bytes,
                              const char *problem) {
    const Shape *geometry = tp_cpu_geometry(call);
    const Level *level = surface->levels;
    char y[32] = "", slice[48] = "";
    if (geometry->axes > 1) snprintf(y, sizeof y, ", y = %d", (int)call->coordinates[1]);
    if (geometry->axes > 2) snprintf(slice, sizeof slice, ", z = %d", (int)call->coordinates[2]);
    if (geometry->layered)
        snprintf(slice, sizeof slice, ", %s = %d", surface->shape->cubemap ? "face" : "layer",
                 (int)call->layer);
    tp_cpu_stop(call,
                "a GPU would trap here. The access of %d bytes at x = %d%s%s %s The surface has %d x %d x %d "
                "texels of %zu bytes, and x counts %s.",
                (int)bytes, (int)call->coordinates[0], y, slice, problem, level->size[0], level->size[1],
                tp_cpu_surface_slices(surface), level->stride[0], call->form & TP_CPU_P ? "texels" : "bytes");
}

/* The bytes that an access reaches, or NULL if the boundary mode drops it. */
static unsigned char *locate(const Resource *surface, const tp_cpu_call *call) {
    const Level *level = surface->levels;
    bool is_formatted = call->form & TP_CPU_P;
    int64_t bytes =
        is_formatted ? (int64_t)level->stride[0] : (int64_t)element_bytes(call) * element_count(call);
    int64_t x = (int32_t)call->coordinates[0];
    if (!is_formatted && x % bytes) stop_at(surface, call, bytes, "is not aligned to its size.");
    int64_t at[3] = {is_formatted ? x : x / bytes, (int32_t)call->coordinates[1],
                     (int32_t)call->coordinates[2] + (int64_t)(call->layer & LAYER_MASK)};
    const int64_t size[3] = {level->size[0] * (int64_t)level->stride[0] / bytes, level->size[1],
                             tp_cpu_surface_slices(surface)};
    for (int axis = 0; axis < 3; axis++) {
        if (at[axis] >= 0 && at[axis] < size[axis]) continue;
        if ((call->form & TP_CPU_BOUNDARY) == TP_CPU_TRAP)
            stop_at(surface, call, bytes, "is out of range, and the boundary mode is TP_BOUNDARY_TRAP.");
        if ((call->form & TP_CPU_BOUNDARY) == TP_CPU_ZERO || !size[axis]) return NULL;
        at[axis] = clamp(at[axis], 0, size[axis] - 1);
    }
    return level->texels + at[0] * bytes + (size_t)at[1] * level->stride[1] +
           (size_t)at[2] * level->stride[2];
}

/* A channel that the instruction leaves out is stored as 0. */
static void store_formatted(const Resource *surface, const tp_cpu_call *call, unsigned char *place) {
    unsigned char texel[MOST_TEXEL_BYTES] = {0};
    for (int channel = 0; channel < surface->channels && channel < element_count(call); channel++)
        tp_cpu_encode(texel, surface->encodings[channel], channel, (uint32_t)call->value[channel]);
    memcpy(place, texel, surface->levels[0].stride[0]);
}

static uint64_t reduced(const tp_cpu_call *call, uint64_t old) {
    uint64_t value = call->value[0];
    /* Turning the sign bit over makes signed numbers compare as unsigned ones. */
    uint64_t sign = call->form & TP_CPU_SIGNED ? 1ULL << (8 * element_bytes(call) - 1) : 0;
    switch (call->form & TP_CPU_REDUCTION) {
    case TP_CPU_ADD: return old + value;
    case TP_CPU_MIN: return (value ^ sign) < (old ^ sign) ? value : old;
    case TP_CPU_MAX: return (value ^ sign) > (old ^ sign) ? value : old;
    case TP_CPU_AND: return old & value;
    default: return old | value;
    }
}

/* Atomic, as on the GPU, for a test that runs its threads as threads. */
static void reduce(const tp_cpu_call *call, void *place) {
    if (element_bytes(call) == sizeof(uint32_t)) {
        uint32_t *word = place, old = __atomic_load_n(word, __ATOMIC_RELAXED);
        while (!__atomic_compare_exchange_n(word, &old, (uint32_t)reduced(call, old), true, __ATOMIC_RELAXED,
                                            __ATOMIC_RELAXED)) {
        }
    } else {
        uint64_t *word = place, old = __atomic_load_n(word, __ATOMIC_RELAXED);
        while (!__atomic_compare_exchange_n(word, &old, reduced(call, old), true, __ATOMIC_RELAXED,
                                            __ATOMIC_RELAXED)) {
        }
    }
}

void tp_cpu_access_surface(const Resource *surface, tp_cpu_call *call) {
    unsigned operation = call->form & TP_CPU_OPERATION;
    size_t bytes = element_bytes(call);
    unsigned char *place = locate(surface, call);
    if (!place) return;
    if (operation == TP_CPU_SURED) {
        reduce(call, place);
    } else if (call->form & TP_CPU_P) {
        store_formatted(surface, call, place);
    } else {
        for (int i = 0; i < element_count(call); i++, place += bytes)
            operation == TP_CPU_SULD ? memcpy(&call->result[i], place, bytes)
                                     : memcpy(place, &call->value[i], bytes);
    }
}
