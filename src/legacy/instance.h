/* A reference, and its instances. An instance is the reference in one context, which for most programs means
 * on one device: the driver's handle for it, what it is bound to, and the sampler settings that the driver
 * has. The caller holds the reference's lock. */
#ifndef TEXPROBE_LEGACY_INSTANCE_H
#define TEXPROBE_LEGACY_INSTANCE_H

#include "format.h"

#include <texprobe/legacy/references.h>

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

typedef struct Instance {
    struct Instance *next;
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
} Instance;

/* One variable in one module. A static member of a template is one variable in several. */
typedef struct {
    const void *host;
    size_t host_bytes;
    bool is_surface;
    bool normalized_read;
    int type;           /* cudaTextureType1D and so on */
    const char *name;   /* in C++ */
    const char *symbol; /* in the module */
    const void *anchor; /* a kernel of the module */
    /* cudaGetFuncBySymbol of the CUDA runtime that knows `anchor`. */
    cudaError_t (*find_kernel)(cudaFunction_t *kernel, const void *anchor);
    Instance *instances; /* one for each context; the registry owns them */
} Reference;

/* The instance in the current context, made if need be. Like any runtime call, it first sets up the device.
 */
cudaError_t tp_instance_open(Reference *reference, Instance **instance);

/* False once the context is destroyed, as by cudaDeviceReset. The handles then point to nothing. */
bool tp_instance_is_alive(const Instance *instance);

void tp_instance_free_all(Reference *reference);

#endif
