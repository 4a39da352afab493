#include "sparse.h"

#include <cuda.h>
#include <string.h>

static void *driver_function(const char *name) {
    void *function = NULL;
#if CUDART_VERSION >= 12050
    CUDA(cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault, NULL));
#else
    CUDA(cudaGetDriverEntryPoint(name, &function, cudaEnableDefault, NULL));
#endif
    gpu_check(function ? cudaSuccess : cudaErrorSymbolNotFound, name);
    return function;
}

/* The runtime numbers its errors as the driver does. */
#define DRIVER(name, ...)                                                                                    \
    gpu_check((cudaError_t)((__typeof__(&(name)))driver_function(#name))(__VA_ARGS__), #name)

static struct cudaArraySparseProperties properties_of(const Allocation *allocation) {
    struct cudaArraySparseProperties properties;
    if (allocation->mipmapped)
        CUDA(cudaMipmappedArrayGetSparseProperties(&properties, allocation->mipmapped));
    else
        CUDA(cudaArrayGetSparseProperties(&properties, allocation->levels[0]));
    return properties;
}

void sparse_fit_image(Allocation *allocation) {
    struct cudaArraySparseProperties found = properties_of(allocation);
    int tile[3] = {(int)found.tileExtent.width, (int)found.tileExtent.height, (int)found.tileExtent.depth};
    image_set_tile(&allocation->image, tile);
}

static void map_tile(const Allocation *allocation, Texel first, size_t offset) {
    const Image *image = &allocation->image;
    CUarrayMapInfo map;
    memset(&map, 0, sizeof map);
    map.resourceType = allocation->mipmapped ? CU_RESOURCE_TYPE_MIPMAPPED_ARRAY : CU_RESOURCE_TYPE_ARRAY;
    if (allocation->mipmapped)
        map.resource.mipmap = (CUmipmappedArray)allocation->mipmapped;
    else
        map.resource.array = (CUarray)allocation->levels[0];
    map.subresourceType = CU_ARRAY_SPARSE_SUBRESOURCE_TYPE_SPARSE_LEVEL;
    map.subresource.sparseLevel = (__typeof__(map.subresource.sparseLevel)){
        .level = (unsigned)first.level,
        .layer = image->shape->is_layered ? (unsigned)first.at[2] : 0,
        .offsetX = (unsigned)first.at[0],
        .offsetY = (unsigned)first.at[1],
        .offsetZ = image->shape->is_layered ? 0 : (unsigned)first.at[2],
        .extentWidth = (unsigned)image->tile[0],
        .extentHeight = (unsigned)image->tile[1],
        .extentDepth = (unsigned)image->tile[2],
    };
    map.memOperationType = CU_MEM_OPERATION_TYPE_MAP;
    map.memHandleType = CU_MEM_HANDLE_TYPE_GENERIC;
    map.memHandle.memHandle = allocation->tiles;
    map.offset = offset;
    map.deviceBitMask = 1;
    DRIVER(cuMemMapArrayAsync, &map, 1, NULL);
}

static void create_pool(Allocation *allocation, size_t bytes) {
    CUmemAllocationProp pool = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                .location = {.type = CU_MEM_LOCATION_TYPE_DEVICE},
                                .allocFlags = {.usage = CU_MEM_CREATE_USAGE_TILE_POOL}};
    size_t unit = 1;
    DRIVER(cuMemGetAllocationGranularity, &unit, &pool, CU_MEM_ALLOC_GRANULARITY_MINIMUM);
    DRIVER(cuMemCreate, &allocation->tiles, (bytes + unit - 1) / unit * unit, &pool, 0);
}

void sparse_map_and_fill(Allocation *allocation) {
    const Image *image = &allocation->image;
    const int *tile = image->tile;
    Arena scratch = {0};
    LIST(Texel) resident = {0};
    for (int level = 0; level < image->levels; level++)
        for (int z = 0; z < image_size(image, level, 2); z += tile[2])
            for (int y = 0; y < image_size(image, level, 1); y += tile[1])
                for (int x = 0; x < image_size(image, level, 0); x += tile[0])
                    if (image_is_resident(image, (Texel){level, {x, y, z}}))
                        list_add(&scratch, &resident, (Texel){level, {x, y, z}});

    size_t tile_bytes = (size_t)(tile[0] * tile[1] * tile[2]) * format_bytes(image->format);
    create_pool(allocation, resident.count * tile_bytes);
    for (size_t i = 0; i < resident.count; i++) map_tile(allocation, resident.items[i], i * tile_bytes);
    CUDA(cudaDeviceSynchronize());
    unsigned char *bytes = arena_alloc(&scratch, tile_bytes, 1);
    FOR_EACH(first, resident) {
        image_fill(image, *first, tile, bytes);
        gpu_copy(allocation, *first, tile, bytes, cudaMemcpyHostToDevice);
    }
    arena_free(&scratch);
}

void sparse_release(Allocation *allocation) {
    DRIVER(cuMemRelease, allocation->tiles);
}
