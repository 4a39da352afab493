#include "attach.h"

#include "sampler.h"

#include <stdio.h>

static cudaError_t read_format(const Reference *reference, const Memory *memory, Format *format) {
    const struct textureReference *fields = reference->host;
    Format declared;
    TRY(tp_format_read(memory->format, "the channel description", format));
    TRY(tp_format_read(&fields->channelDesc, "the reference's channelDesc", &declared));
    return tp_format_match(format, &declared);
}

static cudaError_t find_offset(const Instance *instance, const Memory *memory, size_t *offset) {
    *offset = memory->pointer & (instance->limits.alignment - 1);
    if (*offset && !memory->offset)
        return FAIL(
            cudaErrorInvalidValue,
            "the pointer lies %zu bytes past a multiple of %zu, the alignment that textures need. Pass an "
            "offset argument and add it to each fetch, or bind a pointer from cudaMalloc.",
            *offset, instance->limits.alignment);
    if (memory->offset) *memory->offset = *offset;
    return cudaSuccess;
}

/* Ends a bind, once the driver has the memory. CUDA 11 took any fields here and failed the launch. We cannot
 * fail a launch, so the bind reports them; the memory stays bound in case they are mended. */
static cudaError_t finish(const Reference *reference, Instance *instance, const Format *format,
                          const size_t *offset) {
    instance->is_bound = true;
    instance->format = *format;
    instance->has_offset = offset != NULL;
    instance->offset = offset ? *offset : 0;
    instance->refusal = tp_sampler_apply(reference, instance);
    return instance->refusal;
}

/* How many bytes of its allocation lie at and after `pointer`. */
static cudaError_t measure_rest(CUdeviceptr pointer, size_t *rest) {
    CUdeviceptr base = 0;
    size_t allocated = 0;
    CUresult result = tp_driver.cuMemGetAddressRange_v2(&base, &allocated, pointer);
    if (result == CUDA_ERROR_NOT_FOUND) /* an odd code for it, but the one that CUDA 11 passed on */
        return FAIL(cudaErrorSymbolNotFound,
                    "the address %#llx is not device memory. Bind a pointer from cudaMalloc.", pointer);
    *rest = allocated - (pointer - base);
    return tp_driver_result(result, "cuMemGetAddressRange");
}

/* Memory may be mapped in pieces, side by side in one reserved range, as torch's expandable segments are. The
 * driver calls each piece an allocation. Adds to `rest` the pieces that follow, until it reaches `wanted`. */
static void add_pieces(CUdeviceptr pointer, size_t wanted, size_t *rest) {
    CUdeviceptr start = 0, base = 0;
    size_t reserved = 0, piece = 0;
    if (tp_driver.cuPointerGetAttribute(&start, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, pointer) ||
        tp_driver.cuPointerGetAttribute(&reserved, CU_POINTER_ATTRIBUTE_RANGE_SIZE, pointer))
        return;
    while (*rest < wanted && pointer + *rest < start + reserved &&
           tp_driver.cuMemGetAddressRange_v2(&base, &piece, pointer + *rest) == CUDA_SUCCESS)
        *rest = base + piece - pointer;
}

cudaError_t tp_attach_linear(const Reference *reference, Instance *instance, const Memory *memory) {
    size_t size = 0, offset = 0, ignored = 0;
    Format format;
    TRY(measure_rest(memory->pointer, &size));
    /* UINT_MAX is the size of a bind that gives none. */
    if (memory->size > size && memory->size != UINT_MAX) add_pieces(memory->pointer, memory->size, &size);
    if (memory->size < size) size = memory->size;
    TRY(find_offset(instance, memory, &offset));
    TRY(read_format(reference, memory, &format));
    if (instance->texture) {
        instance->is_bound = false; /* a failure leaves the driver with half of each bind */
        TRY(DRIVER(cuTexRefSetFormat, instance->texture, format.channel, (int)format.channels));
        TRY(DRIVER(cuTexRefSetAddress_v2, &ignored, instance->texture, memory->pointer, size));
    }
    return finish(reference, instance, &format, &offset);
}

static cudaError_t check_rows(const Limits *limits, const Memory *memory, const Format *format) {
    size_t excess = memory->pitch % limits->pitch_alignment;
    if (memory->width == 0 || memory->width > limits->pitched_width || memory->height == 0 ||
        memory->height > limits->pitched_height)
        return FAIL(cudaErrorInvalidValue,
                    "the size is %zu x %zu texels, and this device takes 1 x 1 to %zu x %zu.", memory->width,
                    memory->height, limits->pitched_width, limits->pitched_height);
    if (excess && memory->height != 1)
        return FAIL(cudaErrorInvalidValue,
                    "the pitch is %zu, and this device needs a multiple of %zu. Use %zu, or cudaMallocPitch.",
                    memory->pitch, limits->pitch_alignment, memory->pitch - excess + limits->pitch_alignment);
    size_t row = memory->width * format->channels * format->bits / 8;
    if (memory->pitch < row || memory->pitch > limits->pitch)
        return FAIL(cudaErrorInvalidValue,
                    "the pitch is %zu, and must be from %zu, one row, to %zu. The pitch is in bytes, and the "
                    "width in texels.",
                    memory->pitch, row, limits->pitch);
    return cudaSuccess;
}

/* As in CUDA 11, the width counts from the aligned address, so it has to include the offset. */
cudaError_t tp_attach_pitched(const Reference *reference, Instance *instance, const Memory *memory) {
    size_t ignored = 0, offset = 0;
    Format format;
    TRY(measure_rest(memory->pointer, &ignored));
    TRY(find_offset(instance, memory, &offset));
    TRY(read_format(reference, memory, &format));
    TRY(check_rows(&instance->limits, memory, &format));
    CUDA_ARRAY_DESCRIPTOR shape = {memory->width, memory->height, format.channel, format.channels};
    if (instance->texture)
        TRY(DRIVER(cuTexRefSetAddress2D_v3, instance->texture, &shape, memory->pointer - offset,
                   memory->pitch));
    return finish(reference, instance, &format, &offset);
}

static cudaError_t describe_array(CUarray array, CUDA_ARRAY3D_DESCRIPTOR *description) {
    if (!array)
        return FAIL(cudaErrorInvalidResourceHandle, "the array is NULL. Make one with cudaMallocArray.");
    return DRIVER(cuArray3DGetDescriptor_v2, description, array);
}

static cudaError_t read_array_format(const Reference *reference, const Memory *memory, CUarray array,
                                     Format *format) {
    CUDA_ARRAY3D_DESCRIPTOR description;
    TRY(describe_array(array, &description));
    TRY(read_format(reference, memory, format));
    return tp_format_match_array(format, &description);
}

cudaError_t tp_attach_array(const Reference *reference, Instance *instance, const Memory *memory) {
    Format format;
    TRY(read_array_format(reference, memory, memory->array, &format));
    if (instance->texture)
        TRY(DRIVER(cuTexRefSetArray, instance->texture, memory->array, CU_TRSA_OVERRIDE_FORMAT));
    return finish(reference, instance, &format, NULL);
}

cudaError_t tp_attach_mipmap(const Reference *reference, Instance *instance, const Memory *memory) {
    Format format;
    CUarray level = NULL;
    if (memory->mipmap) TRY(DRIVER(cuMipmappedArrayGetLevel, &level, memory->mipmap, 0));
    TRY(read_array_format(reference, memory, level, &format));
    if (instance->texture)
        TRY(DRIVER(cuTexRefSetMipmappedArray, instance->texture, memory->mipmap, CU_TRSA_OVERRIDE_FORMAT));
    return finish(reference, instance, &format, NULL);
}

/* The bind succeeds, as it did in CUDA 11, because the array may be meant for a kernel that never runs. */
static void warn_of_lost_writes(const Reference *reference, size_t height) {
    char message[512];
    snprintf(message, sizeof message,
             "cudaBindSurfaceToArray on %.200s: the surface is 1D, and the array has a height of %zu, so "
             "surf1Dwrite is lost. Make the array with a height of 0.",
             reference->name, height);
    tp_failure_show(message);
}

cudaError_t tp_attach_surface(const Reference *reference, Instance *instance, const Memory *memory) {
    CUDA_ARRAY3D_DESCRIPTOR description;
    TRY(describe_array(memory->array, &description));
    if (!(description.Flags & CUDA_ARRAY3D_SURFACE_LDST))
        return FAIL(cudaErrorInvalidValue,
                    "the array was made without cudaArraySurfaceLoadStore. Add that flag.");
    if (instance->surface && reference->type == cudaSurfaceType1D && description.Height)
        warn_of_lost_writes(reference, description.Height);
    return instance->surface ? DRIVER(cuSurfRefSetArray, instance->surface, memory->array, 0) : cudaSuccess;
}

cudaError_t tp_attach_nothing(const Reference *reference, Instance *instance, const Memory *memory) {
    (void)reference;
    (void)memory;
    size_t ignored = 0;
    instance->is_bound = false;
    return instance->texture ? DRIVER(cuTexRefSetAddress_v2, &ignored, instance->texture, 0, 0) : cudaSuccess;
}
