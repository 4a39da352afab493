// Finds the brightest texel of each 2 x 2 block, over all the layers of a texture. A gather reads a block, a
// query gives the number of layers, and a reduction keeps the maximum. CUDA C++ has a call for none of the
// three.
#include <texprobe/device.h>
#include <texprobe/runtime.h>

#include <algorithm>
#include <cstdio>
#include <vector>

__global__ void brightest(tp_handle texture, tp_handle surface) {
    int x = int(threadIdx.x), y = int(blockIdx.x);
    for (int layer = int(threadIdx.y); layer < tp_texDepth(texture); layer += int(blockDim.y)) {
        uint4 block = tp_tex2DLayeredGather_uint4(texture, float(2 * x + 1), float(2 * y + 1), layer, 0);
        unsigned most = max(max(block.x, block.y), max(block.z, block.w));
        tp_surf2DMax_uint(most, surface, x * int(sizeof most), y, TP_BOUNDARY_TRAP);
    }
}

int main() {
    constexpr size_t size = 64, half = size / 2, layers = 10;
    std::vector<unsigned> texels(size * size * layers), expected(half * half), got(half * half);
    for (size_t i = 0; i < texels.size(); i++) {
        texels[i] = unsigned(i) * 2654435761U;
        unsigned &most = expected[i / size % size / 2 * half + i % size / 2];
        most = std::max(most, texels[i]);
    }

    tp_texture_desc stack_desc = {}, maxima_desc = {};
    stack_desc.format = maxima_desc.format = TP_FORMAT_U32;
    stack_desc.shape = TP_SHAPE_2D_LAYERED;
    stack_desc.width = stack_desc.height = size;
    stack_desc.layers = layers;
    stack_desc.data = texels.data();
    maxima_desc.width = maxima_desc.height = half;
    maxima_desc.writable = true;
    maxima_desc.data = got.data();

    tp_texture *stack = nullptr, *maxima = nullptr;
    tp_status status = tp_texture_create(&stack_desc, &stack);
    if (status == TP_OK) status = tp_texture_create(&maxima_desc, &maxima);
    if (status == TP_OK) {
        brightest<<<half, dim3(half, 4)>>>(tp_texture_handle(stack), tp_texture_surface(maxima));
        status = tp_texture_download(maxima, nullptr, got.data(), nullptr);
    }
    if (status != TP_OK) fprintf(stderr, "%s\n", tp_last_error());
    tp_texture_destroy(stack);
    tp_texture_destroy(maxima);
    if (status != TP_OK) return status == TP_ERROR_NO_DEVICE ? 77 : 1;

    printf("%zu maxima: %s\n", got.size(), got == expected ? "all as on the CPU" : "wrong");
    return got == expected ? 0 : 1;
}
