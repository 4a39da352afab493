/* What needs no GPU: the structs, their fields, and finding references. Runs with every GPU hidden. */
#include "units.h"

#include <dlfcn.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

static_assert(sizeof(textureReference) == 124 && offsetof(textureReference, channelDesc) == 20 &&
                  offsetof(textureReference, disableTrilinearOptimization) == 64 &&
                  sizeof(surfaceReference) == 20,
              "the layouts are CUDA 11.8's");

namespace scene {
texture<ushort2, 2> ground(1, cudaFilterModeLinear, cudaAddressModeWrap);
}
surface<void, 2> canvas;

static int failures;

void check(bool holds, const char *what, const char *file, int line) {
    if (!holds) printf("%s:%d: not true: %s\n    latest message: %s\n", file, line, what, tp_last_error());
    failures += !holds;
}

static void fields_act_as_numbers(textureReference &fields) {
    CHECK(fields.normalized && fields.filterMode == cudaFilterModeLinear &&
          fields.addressMode[2] == cudaAddressModeWrap);
    CHECK(fields.channelDesc.y == 16 && fields.channelDesc.z == 0 && !fields.sRGB &&
          fields.maxMipmapLevelClamp == 0);
    fields.maxAnisotropy = 3;
    CHECK(fields.maxAnisotropy++ == 3);
    CHECK((fields.maxAnisotropy <<= 2) == 16);
    CHECK(--fields.maxAnisotropy == 15);
    fields.mipmapLevelBias += 1.5;
    fields.minMipmapLevelClamp = fields.maxMipmapLevelClamp = fields.mipmapLevelBias * 2;
    CHECK(fields.minMipmapLevelClamp == 3);
}

static bool is_found(const void *symbol) {
    const textureReference *found = NULL;
    cudaError_t status = cudaGetTextureReference(&found, symbol);
    CHECK(status == cudaSuccess ? found == symbol : status == cudaErrorInvalidTexture);
    return status == cudaSuccess;
}

int main() {
    fields_act_as_numbers(scene::ground);

    const texture<ushort2, 2> copy = scene::ground;
    const surfaceReference *found = NULL;
    CHECK(is_found(&scene::ground) && is_found(&per_file));
    CHECK(!is_found(&copy) && !is_found(&scene::ground.sRGB) && !is_found(&canvas) && !is_found(NULL));
    CHECK(strstr(tp_last_error(), "is not the address of a texture") != NULL);
    CHECK(cudaGetSurfaceReference(&found, &canvas) == cudaSuccess && found == &canvas);
    CHECK(cudaGetSurfaceReference(&found, &per_file) == cudaErrorInvalidSurface);

    void *library = dlopen("liblegacy_plugin.so", RTLD_NOW | RTLD_LOCAL);
    CHECK(library != NULL);
    if (!library) return 1;
    const Unit *unit = reinterpret_cast<decltype(&other_unit)>(dlsym(library, "other_unit"))();
    CHECK(is_found(unit->image));
    CHECK(unit->bind_smoothly(&scene::ground, NULL) != cudaErrorInvalidTexture);

    cudaError_t status = cudaBindTexture(NULL, scene::ground, NULL);
    CHECK(status != cudaSuccess && status == cudaFree(NULL));
    CHECK(strstr(tp_last_error(),
                 "cudaBindTexture on scene::ground: its kernels cannot be loaded on a GPU") != NULL);
    return failures != 0;
}
