#include "sampler.h"

#include "registry.h"

static cudaError_t check_reading(const Reference *reference, const Format *format) {
    const struct textureReference *fields = reference->host;
    if (reference->normalized_read && format->is_integer && format->bits == 32)
        return FAIL(
            cudaErrorInvalidNormSetting,
            "cudaReadModeNormalizedFloat needs integers of 8 or 16 bits, and these have 32. Declare it "
            "with cudaReadModeElementType.");
    if (!reference->normalized_read && format->is_integer && fields->filterMode == cudaFilterModeLinear)
        return FAIL(cudaErrorInvalidFilterSetting,
                    "filterMode is cudaFilterModeLinear, and integers cannot be interpolated. Use "
                    "cudaFilterModePoint, floats, or cudaReadModeNormalizedFloat.");
    return cudaSuccess;
}

static Sampler read_fields(const Reference *reference, const Format *format) {
    const struct textureReference *fields = reference->host;
    Sampler sampler = {
        .filter = (CUfilter_mode)fields->filterMode,
        .mipmap_filter = (CUfilter_mode)fields->mipmapFilterMode,
        .anisotropy = fields->maxAnisotropy,
        .bias = fields->mipmapLevelBias,
        .lowest_level = fields->minMipmapLevelClamp,
        .highest_level = fields->maxMipmapLevelClamp,
    };
    for (int axis = 0; axis < 3; axis++) sampler.address[axis] = (CUaddress_mode)fields->addressMode[axis];
    if (format->is_integer && !reference->normalized_read) sampler.flags |= CU_TRSF_READ_AS_INTEGER;
    if (fields->normalized) sampler.flags |= CU_TRSF_NORMALIZED_COORDINATES;
    if (fields->sRGB) sampler.flags |= CU_TRSF_SRGB;
    if (fields->disableTrilinearOptimization) sampler.flags |= CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION;
    return sampler;
}

static int count_axes(int type) {
    switch (type) {
    case cudaTextureType1D:
    case cudaTextureType1DLayered: return 1;
    case cudaTextureType2D:
    case cudaTextureType2DLayered: return 2;
    default: return 3;
    }
}

cudaError_t tp_sampler_apply(const Reference *reference, Instance *instance) {
    TRY(check_reading(reference, &instance->format));
    CUtexref texture = instance->texture;
    if (!texture) return cudaSuccess;

    Sampler sampler = read_fields(reference, &instance->format);
    bool all = !instance->has_sampler;
    instance->has_sampler = false; /* a failure below leaves the driver with some of each */
#define CHANGED(member) (all || sampler.member != instance->sampler.member)
    if (CHANGED(flags)) TRY(DRIVER(cuTexRefSetFlags, texture, sampler.flags));
    if (CHANGED(filter)) TRY(DRIVER(cuTexRefSetFilterMode, texture, sampler.filter));
    if (CHANGED(mipmap_filter)) TRY(DRIVER(cuTexRefSetMipmapFilterMode, texture, sampler.mipmap_filter));
    if (CHANGED(anisotropy)) TRY(DRIVER(cuTexRefSetMaxAnisotropy, texture, sampler.anisotropy));
    if (CHANGED(bias)) TRY(DRIVER(cuTexRefSetMipmapLevelBias, texture, sampler.bias));
    if (CHANGED(lowest_level) || sampler.highest_level != instance->sampler.highest_level)
        TRY(DRIVER(cuTexRefSetMipmapLevelClamp, texture, sampler.lowest_level, sampler.highest_level));
    for (int axis = 0; axis < count_axes(reference->type); axis++)
        if (CHANGED(address[axis])) TRY(DRIVER(cuTexRefSetAddressMode, texture, axis, sampler.address[axis]));
#undef CHANGED
    instance->sampler = sampler;
    instance->has_sampler = true;
    return cudaSuccess;
}

static cudaError_t apply_in_own_context(const Reference *reference, Instance *instance) {
    CUcontext current = NULL;
    TRY(DRIVER(cuCtxGetCurrent, &current));
    if (current == instance->context) return tp_sampler_apply(reference, instance);
    TRY(DRIVER(cuCtxPushCurrent_v2, instance->context));
    cudaError_t error = tp_sampler_apply(reference, instance);
    tp_driver.cuCtxPopCurrent_v2(&current);
    return error;
}

/* An assignment returns no status, so a refusal waits in cudaGetLastError, where the failed launch of CUDA 11
 * left it. That launch never saw a setting that was mended in time, so mending it takes the error back. */
static void update(const Reference *reference, Instance *instance) {
    cudaError_t error = apply_in_own_context(reference, instance);
    if (error == cudaSuccess && instance->refusal != cudaSuccess &&
        cudaPeekAtLastError() == instance->refusal)
        (void)cudaGetLastError();
    instance->refusal = tp_failure_report("setting a field", reference->name, error);
}

void tp_legacy_field_changed(const void *field) {
    Variable variable;
    if (!tp_registry_acquire(field, &variable)) return; /* a copy, which is bound to nothing */
    for (Reference *reference = variable.first; reference < variable.end; reference++)
        for (Instance *instance = reference->instances; instance; instance = instance->next)
            if (instance->is_bound && tp_instance_is_alive(instance)) update(reference, instance);
    tp_registry_release(&variable);
}
