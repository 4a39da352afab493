/* A reference in one context, which for most programs means on one device: the driver's handle for it, what
 * it is bound to, and the sampler settings that the driver has. The caller holds the reference's lock. */
#ifndef TEXPROBE_LEGACY_BINDING_H
#define TEXPROBE_LEGACY_BINDING_H

#include "format.h"

#include <texprobe/legacy/references.h>

typedef struct Reference Reference;

typedef struct {
    unsigned flags;
    CUfilter_mode filter, mipmap_filter;
    CUaddress_mode address[3];
    unsigned anisotropy;
    float bias, lowest_level, highest_level;
} Sampler;

typedef struct {
    size_t alignment, pitch_alignment, pitched_width, pitched_height, pitch;
} Limits;

typedef struct Binding {
    struct Binding *next;
    CUcontext context;
    unsigned long long identity; /* unlike `context`, it changes when the device is reset */
    CUdevice device;
    bool is_primary; /* the runtime's own context on that device */
    Limits limits;
    CUtexref texture; /* both are NULL if no kernel uses the reference, and nvcc has dropped it */
    CUsurfref surface;

    bool is_bound;
    Format format;
    bool has_offset; /* an array has none */
    size_t offset;

    bool has_sampler;
    Sampler sampler;
    cudaError_t refusal; /* what the fields were last refused with */
} Binding;

/* The binding in the current context, made if need be. Like any runtime call, it first sets up the device. */
cudaError_t tp_binding_open(Reference *reference, Binding **binding);

/* False once the context is destroyed, as by cudaDeviceReset. The handles then point to nothing. */
bool tp_binding_is_alive(const Binding *binding);

void tp_binding_free_all(Reference *reference);

/* Checks the reference's fields against the binding's format, and gives the driver those that changed. */
cudaError_t tp_binding_apply_fields(const Reference *reference, Binding *binding);

#endif
