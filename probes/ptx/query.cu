// The size in texels of a texture, of one of its levels, and of a surface. PTX has other queries, which
// do not work on CUDA's texture and surface objects: see docs/ptx-wrappers.md.
#include "operands.cuh"

#define QUERY(Size, modifier)                                                                                \
    __device__ int tex##Size(cudaTextureObject_t texture) {                                                  \
        int texels;                                                                                          \
        asm("txq" modifier ".b32 %0, [%1];" : "=r"(texels) : "l"(texture));                                  \
        return texels;                                                                                       \
    }                                                                                                        \
    __device__ int tex##Size##Lod(cudaTextureObject_t texture, int level) {                                  \
        int texels;                                                                                          \
        asm("txq.level" modifier ".b32 %0, [%1], %2;" : "=r"(texels) : "l"(texture), "r"(level));            \
        return texels;                                                                                       \
    }                                                                                                        \
    __device__ int surf##Size(cudaSurfaceObject_t surface) {                                                 \
        int texels;                                                                                          \
        asm("suq" modifier ".b32 %0, [%1];" : "=r"(texels) : "l"(surface));                                  \
        return texels;                                                                                       \
    }

QUERY(Width, ".width")
QUERY(Height, ".height")
QUERY(Depth, ".depth")
