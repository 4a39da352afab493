/* Arrays and memory that belong to the caller. */
#include "driver.h"
#include "model.h"

static void a_wrapped_array_describes_itself(int variant) {
    bool mipmapped = variant % 2;
    /* A whole chain of levels, so that counting them makes no failing call for compute-sanitizer to report.
     */
    tp_texture_desc desc = {.shape = (tp_shape)(variant / 2 % ARRAY_SHAPES),
                            .format = (tp_format)(variant / 2 / ARRAY_SHAPES),
                            .width = 4,
                            .levels = mipmapped ? 3 : 1,
                            .normalized_coords = true,
                            .writable = variant % 3 == 0,
                            .gather = variant % (4 * ARRAY_SHAPES) < 2};
    if (!can_be_made(desc.shape, desc.format)) return;
    desc.writable &= format_info(desc.format).block_width == 1;
    if (desc.shape != TP_SHAPE_1D && desc.shape != TP_SHAPE_1D_LAYERED) desc.height = 4;
    if (desc.shape == TP_SHAPE_3D) desc.depth = 2;
    Model model = make_model(desc);
    tp_texture *wrapper;
    tp_texture_desc reading = {.normalized_coords = true}, want, got;
    OK(mipmapped ? tp_texture_wrap_mipmapped(tp_texture_mipmapped_array(model.texture), &reading, &wrapper)
                 : tp_texture_wrap(tp_texture_array(model.texture), &reading, &wrapper));
    OK(tp_texture_describe(model.texture, &want));
    OK(tp_texture_describe(wrapper, &got));
    EXPECT(got.shape == want.shape && got.format == want.format && got.levels == want.levels);
    EXPECT(got.width == want.width && got.height == want.height && got.depth == want.depth &&
           got.layers == want.layers);
    EXPECT(got.gather == want.gather && got.writable == want.writable &&
           !tp_texture_surface(wrapper) == !want.writable);
    tp_texture_destroy(wrapper);

    void *texels = host_memory(model.levels[0].bytes);
    OK(tp_texture_download(model.texture, NULL, texels, NULL));
    EXPECT(memcmp(texels, model.levels[0].data, model.levels[0].bytes) == 0);
}

static void the_callers_array_stays_the_callers(int variant) {
    (void)variant;
    cudaArray_t array;
    tp_texture *texture;
    CUDA(cudaMallocArray(&array, &(struct cudaChannelFormatDesc){32, 0, 0, 0, cudaChannelFormatKindFloat}, 2,
                         0, 0));
    CUDA(cudaMemcpy2DToArray(array, 0, 0, (float[]){10, 20}, 8, 8, 1, cudaMemcpyHostToDevice));
    REFUSED(tp_texture_wrap(array, &(tp_texture_desc){.shape = TP_SHAPE_3D}, &texture),
            "the texels are TP_SHAPE_1D");
    OK(tp_texture_wrap(array, &(tp_texture_desc){.filter = TP_FILTER_LINEAR}, &texture));
    EXPECT(fetch_at(texture, 1) == 15);
    tp_texture_destroy(texture);
    CUDA(cudaFreeArray(array));
    REFUSED(tp_texture_create(
                &(tp_texture_desc){.shape = TP_SHAPE_BUFFER, .width = 1, .device_data = (void *)0x1000},
                &texture),
            "not device memory");
}

static cudaArray_t make_array(CUarray_format format, unsigned channels, size_t side, unsigned flags) {
    CUarray array;
    DRIVER(cuArray3DCreate, &array, &(CUDA_ARRAY3D_DESCRIPTOR){side, side, 0, format, channels, flags});
    return (cudaArray_t)array;
}

static const float *centre_of(cudaArray_t array, tp_texture_desc desc) {
    tp_texture *texture;
    OK(tp_texture_wrap(array, &desc, &texture));
    const float *got = sample_on_host(texture, 2, (tp_sample_desc){.count = 1, .coords = (float[]){2, 2}});
    tp_texture_destroy(texture);
    return got;
}

static void a_compressed_array_of_red_reads_as_red(int srgb) {
    cudaArray_t array = make_array(srgb ? CU_AD_FORMAT_BC1_UNORM_SRGB : CU_AD_FORMAT_BC1_UNORM, 4, 4, 0);
    CUDA(cudaMemcpy2DToArray(array, 0, 0, (uint16_t[]){0xf800, 0xf800, 0, 0}, 8, 8, 1,
                             cudaMemcpyHostToDevice));
    const float *got = centre_of(array, (tp_texture_desc){0});
    EXPECT(got[0] == 1 && got[1] == 0 && got[2] == 0 && got[3] == 1);
    CUDA(cudaFreeArray(array));
}

static void srgb_picks_the_kind_of_a_compressed_array(int srgb) {
    Model model = make_model((tp_texture_desc){.format = TP_FORMAT_BC7, .srgb = srgb});
    struct cudaChannelFormatDesc channels;
    CUDA(cudaGetChannelDesc(&channels, tp_texture_array(model.texture)));
    EXPECT(channels.f == (srgb ? cudaChannelFormatKindUnsignedBlockCompressed7SRGB
                               : cudaChannelFormatKindUnsignedBlockCompressed7));
    double code = model.levels[0].colours[0][0];
    NEAR(*centre_of(tp_texture_array(model.texture), (tp_texture_desc){0}),
         srgb ? srgb_to_linear(code) : code, 0.004);
    NEAR(*centre_of(tp_texture_array(model.texture), (tp_texture_desc){.srgb = true}), srgb_to_linear(code),
         0.004);
}

static void strict_checks_the_format_that_is_zero(int variant) {
    (void)variant;
    cudaArray_t bytes = make_array(CU_AD_FORMAT_UNSIGNED_INT8, 1, 4, 0),
                floats = make_array(CU_AD_FORMAT_FLOAT, 1, 4, 0);
    tp_texture *texture;
    tp_texture_desc desc = {.format = TP_FORMAT_F32, .strict = true};
    REFUSED(tp_texture_wrap(bytes, &desc, &texture),
            "format is TP_FORMAT_F32, and the texels are TP_FORMAT_U8");
    OK(tp_texture_wrap(floats, &desc, &texture));
    tp_texture_destroy(texture);
    CUDA(cudaFreeArray(bytes));
    CUDA(cudaFreeArray(floats));
}

/* The advice is then followed. P010 is 0x9f, which older headers have no name for. */
static void a_planar_array_is_wrapped_plane_by_plane(int ten_bits) {
    enum { FOR_VIDEO = 0x100, SIDE = 256 };
    cudaArray_t plane, array = make_array(ten_bits ? (CUarray_format)0x9f : CU_AD_FORMAT_NV12, 3, SIDE,
                                          FOR_VIDEO | CUDA_ARRAY3D_SURFACE_LDST);
    tp_texture *texture;
    REFUSED(tp_texture_wrap(array, &(tp_texture_desc){0}, &texture),
            "wrap each plane that cudaArrayGetPlane gives");
    for (unsigned index = 0; index < 2; index++) {
        size_t row_bytes = (size_t)SIDE << ten_bits;
        CUDA(cudaArrayGetPlane(&plane, array, index));
        CUDA(cudaMemcpy2DToArray(plane, 0, 0, host_memory(row_bytes * 4), row_bytes, row_bytes, 4,
                                 cudaMemcpyHostToDevice));
        NEAR(centre_of(plane, (tp_texture_desc){.normalized_values = true})[index], POISON / 255.0, 1e-6);
    }
    CUDA(cudaFreeArray(array));
}

static CUmemGenericAllocationHandle make_pages(unsigned short usage, size_t *bytes) {
    CUmemAllocationProp kind = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                .location.type = CU_MEM_LOCATION_TYPE_DEVICE,
                                .allocFlags.usage = usage};
    CUmemGenericAllocationHandle pages;
    DRIVER(cuMemGetAllocationGranularity, bytes, &kind, CU_MEM_ALLOC_GRANULARITY_MINIMUM);
    DRIVER(cuMemCreate, &pages, *bytes, &kind, 0);
    return pages;
}

/* One tile is enough, here the last of the last slice. */
static void a_sparse_array_needs_a_mapped_tile(int variant) {
    static const struct {
        size_t slices;
        unsigned flags;
    } kinds[] = {{0, 0}, {3, CUDA_ARRAY3D_LAYERED}, {64, 0}};
    size_t side = 512, slices = kinds[variant].slices, bytes;
    bool layered = kinds[variant].flags;
    CUarray array;
    CUDA_ARRAY_SPARSE_PROPERTIES sparse;
    tp_texture *texture;
    DRIVER(cuArray3DCreate, &array,
           &(CUDA_ARRAY3D_DESCRIPTOR){side, side, slices, CU_AD_FORMAT_FLOAT, 1,
                                      kinds[variant].flags | CUDA_ARRAY3D_SPARSE});
    REFUSED(tp_texture_wrap((cudaArray_t)array, &(tp_texture_desc){0}, &texture), "cuMemMapArrayAsync");

    DRIVER(cuArrayGetSparseProperties, &sparse, array);
    unsigned width = sparse.tileExtent.width, height = sparse.tileExtent.height,
             depth = sparse.tileExtent.depth;
    CUarrayMapInfo map = {
        .resourceType = CU_RESOURCE_TYPE_ARRAY,
        .resource.array = array,
        .subresource.sparseLevel = {.layer = layered ? (unsigned)slices - 1 : 0,
                                    .offsetX = (unsigned)side - width,
                                    .offsetY = (unsigned)side - height,
                                    .offsetZ = slices && !layered ? (unsigned)slices - depth : 0,
                                    .extentWidth = width,
                                    .extentHeight = height,
                                    .extentDepth = depth},
        .memOperationType = CU_MEM_OPERATION_TYPE_MAP,
        .memHandle.memHandle = make_pages(CU_MEM_CREATE_USAGE_TILE_POOL, &bytes),
        .deviceBitMask = 1};
    DRIVER(cuMemMapArrayAsync, &map, 1, NULL);
    OK(tp_texture_wrap((cudaArray_t)array, &(tp_texture_desc){0}, &texture));
    tp_texture_destroy(texture);
    DRIVER(cuArrayDestroy, array);
    DRIVER(cuMemRelease, map.memHandle.memHandle);
}

/* A write to it would end the context. */
static void memory_that_is_mapped_read_only_is_not_written(int variant) {
    (void)variant;
    size_t bytes;
    CUdeviceptr address;
    CUmemGenericAllocationHandle pages = make_pages(0, &bytes);
    DRIVER(cuMemAddressReserve, &address, bytes, 0, 0, 0);
    DRIVER(cuMemMap, address, bytes, 0, pages, 0);
    DRIVER(cuMemSetAccess, address, bytes,
           &(CUmemAccessDesc){.location.type = CU_MEM_LOCATION_TYPE_DEVICE,
                              .flags = CU_MEM_ACCESS_FLAGS_PROT_READ},
           1);
    float *memory = (float *)address; /* NOLINT(performance-no-int-to-ptr) */
    tp_texture *buffer =
        make_texture((tp_texture_desc){.shape = TP_SHAPE_BUFFER, .width = 1, .device_data = memory});
    tp_texture *image = make_model((tp_texture_desc){.writable = true}).texture;
    REFUSED(tp_texture_upload(buffer, NULL, (float[]){1}, NULL), "mapped read-only");
    REFUSED(tp_texture_download(image, NULL, memory, NULL), "mapped read-only");
    REFUSED(tp_resample(image, &(tp_resample_desc){.out = memory}), "mapped read-only");
    OK(tp_texture_upload(image, NULL, memory, NULL));
    DRIVER(cuMemUnmap, address, bytes);
    DRIVER(cuMemAddressFree, address, bytes);
    DRIVER(cuMemRelease, pages);
}

void test_arrays(void) {
    RUN(a_wrapped_array_describes_itself, 2 * ARRAY_SHAPES * FORMATS);
    RUN(the_callers_array_stays_the_callers, 1);
    RUN(a_compressed_array_of_red_reads_as_red, 2);
    RUN(srgb_picks_the_kind_of_a_compressed_array, 2);
    RUN(strict_checks_the_format_that_is_zero, 1);
    RUN(a_planar_array_is_wrapped_plane_by_plane, 2);
    RUN(a_sparse_array_needs_a_mapped_tile, 3);
    RUN(memory_that_is_mapped_read_only_is_not_written, 1);
}
