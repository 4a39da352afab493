/* A texture reference in a module that NVRTC compiles, bound through the driver API. The argument is -I and
 * the folder that holds texprobe/. It prints four samples between the texels 10 and 20. */
#define CUDA_ENABLE_DEPRECATED
#include <cuda.h>
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>

static const char source[] = "#include <texprobe/legacy.h>\n"
                             "texture<float, cudaTextureType1D> wind;\n"
                             "extern \"C\" __global__ void probe(float *out) {\n"
                             "    out[threadIdx.x] = tex1D(wind, 0.5f + 0.25f * threadIdx.x);\n"
                             "}\n";

#define CHECK(call)                                                                                          \
    do {                                                                                                     \
        if (call) exit(fprintf(stderr, "%s failed\n", #call) != 0);                                          \
    } while (0)

static char *compile(const char *include_option) {
    nvrtcProgram program = NULL;
    size_t size = 0;
    CHECK(nvrtcCreateProgram(&program, source, "wind.cu", 0, NULL, NULL));
    CHECK(nvrtcCompileProgram(program, 1, &include_option));
    CHECK(nvrtcGetPTXSize(program, &size));
    char *ptx = malloc(size);
    CHECK(!ptx || nvrtcGetPTX(program, ptx));
    CHECK(nvrtcDestroyProgram(&program));
    return ptx;
}

static void bind(CUmodule module) {
    const float texels[] = {10, 20};
    const CUDA_ARRAY_DESCRIPTOR shape = {.Width = 2, .Format = CU_AD_FORMAT_FLOAT, .NumChannels = 1};
    CUarray array = NULL;
    CUtexref wind = NULL;
    CHECK(cuArrayCreate(&array, &shape));
    CHECK(cuMemcpyHtoA(array, 0, texels, sizeof texels));
    CHECK(cuModuleGetTexRef(&wind, module, "wind"));
    CHECK(cuTexRefSetArray(wind, array, CU_TRSA_OVERRIDE_FORMAT));
    CHECK(cuTexRefSetFilterMode(wind, CU_TR_FILTER_MODE_LINEAR));
}

int main(int argc, char **argv) {
    CHECK(argc != 2);
    char *ptx = compile(argv[1]);
    CUcontext context = NULL;
    CUmodule module = NULL;
    CUfunction probe = NULL;
    CUdeviceptr out = 0;
    float samples[4];
    CHECK(cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) || cuCtxSetCurrent(context));
    CHECK(cuModuleLoadData(&module, ptx));
    free(ptx);
    bind(module);
    CHECK(cuModuleGetFunction(&probe, module, "probe"));
    CHECK(cuMemAlloc(&out, sizeof samples));
    CHECK(cuLaunchKernel(probe, 1, 1, 1, 4, 1, 1, 0, NULL, (void *[]){&out}, NULL));
    CHECK(cuMemcpyDtoH(samples, out, sizeof samples));
    printf("%g %g %g %g\n", samples[0], samples[1], samples[2], samples[3]);
    return 0;
}
