// One function, in a unit test and in a kernel. With --gpu it also checks that both give the same bits.
#include <texprobe/host.h>
#include <texprobe/runtime.hpp>

#include <cstdio>
#include <cstring>

constexpr int size = 16;

__host__ __device__ void shift(tp_handle from, tp_handle to, int x, int y) {
    float value = tp_tex2D_float(from, float(x) + 0.8F, float(y) + 0.6F);
    tp_surf2Dwrite_float(value, to, x * int(sizeof value), y, TP_BOUNDARY_TRAP);
}

__global__ void shift_all(tp_handle from, tp_handle to) {
    shift(from, to, int(threadIdx.x), int(threadIdx.y));
}

static void run(bool on_cpu, const float *image, void *result) {
    tp_texture_desc desc = {};
    desc.width = desc.height = size;
    desc.filter = TP_FILTER_LINEAR;
    desc.writable = true;
    desc.on_cpu = on_cpu;
    tp::Texture from(desc), to(desc);
    from.upload(image);
    if (on_cpu)
        for (int i = 0; i < size * size; i++) shift(from.handle(), to.surface(), i % size, i / size);
    else
        shift_all<<<1, dim3(size, size)>>>(from.handle(), to.surface());
    to.download(result);
}

int main(int argc, char **argv) try {
    float image[size * size], on_cpu[size * size], on_gpu[size * size];
    for (int i = 0; i < size * size; i++) image[i] = float(i * i);
    run(true, image, on_cpu);
    std::printf("texel 0 on the CPU: %.9g\n", on_cpu[0]);
    if (argc < 2 || std::strcmp(argv[1], "--gpu") != 0) return 0;

    run(false, image, on_gpu);
    int same = 0;
    for (int i = 0; i < size * size; i++) same += on_cpu[i] == on_gpu[i];
    std::printf("%d of %d texels are the same on the GPU\n", same, size * size);
    return same != size * size;
} catch (const tp::Error &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return error.status() == TP_ERROR_NO_DEVICE ? 77 : 1;
}
