/* Joins the PTX files that it is given into one module, loads that with the driver API, and has its kernel
 * `sample` read a layered texture. Prints a texel a line. */
#include <cuda.h>
#include <texprobe/runtime.h>

#include <stdio.h>
#include <stdlib.h>

enum { SIZE = 64, LAYERS = 8, POINTS = 256 };

static void check(CUresult result) {
    if (result == CUDA_SUCCESS) return;
    const char *message = "unknown error";
    cuGetErrorString(result, &message);
    fprintf(stderr, "CUDA: %s\n", message);
    exit(1);
}

static const char *read_files(char **paths) {
    static char text[1 << 20];
    for (size_t size = 0; *paths; paths++) {
        FILE *file = fopen(*paths, "r");
        if (file) size += fread(text + size, 1, sizeof text - 1 - size, file);
        if (!file || !feof(file)) {
            fprintf(stderr, "%s is unreadable or too large\n", *paths);
            exit(1);
        }
        fclose(file);
    }
    return text;
}

int main(int count, char **arguments) {
    if (count < 2) {
        fprintf(stderr, "usage: %s FILE.ptx...\n", arguments[0]);
        return 2;
    }
    CUcontext context;
    CUmodule module;
    CUfunction kernel;
    check(cuInit(0));
    check(cuDevicePrimaryCtxRetain(&context, 0));
    check(cuCtxSetCurrent(context));
    check(cuModuleLoadData(&module, read_files(arguments + 1)));
    check(cuModuleGetFunction(&kernel, module, "sample"));

    static float pixels[LAYERS * SIZE * SIZE * 4];
    for (size_t i = 0; i < sizeof pixels / sizeof *pixels; i++) pixels[i] = (float)i;
    tp_texture_desc desc = {.shape = TP_SHAPE_2D_LAYERED,
                            .format = TP_FORMAT_F32X4,
                            .width = SIZE,
                            .height = SIZE,
                            .layers = LAYERS,
                            .filter = TP_FILTER_LINEAR,
                            .data = pixels};
    tp_texture *texture;
    if (tp_texture_create(&desc, &texture) != TP_OK) {
        fprintf(stderr, "%s\n", tp_last_error());
        return 1;
    }

    struct Point {
        float x, y;
        int layer;
    } points[POINTS];
    for (int i = 0; i < POINTS; i++)
        points[i] = (struct Point){0.23F * (float)i, 0.11F * (float)i, i % LAYERS};
    float texels[POINTS][4];
    CUdeviceptr device_points, device_texels;
    check(cuMemAlloc(&device_points, sizeof points));
    check(cuMemAlloc(&device_texels, sizeof texels));
    check(cuMemcpyHtoD(device_points, points, sizeof points));

    /* To a kernel, a texture is a 64-bit number. */
    CUtexObject handle = tp_texture_handle(texture);
    void *parameters[] = {&handle, &device_points, &device_texels};
    check(cuLaunchKernel(kernel, 1, 1, 1, POINTS, 1, 1, 0, NULL, parameters, NULL));
    check(cuMemcpyDtoH(texels, device_texels, sizeof texels));
    for (int i = 0; i < POINTS; i++)
        printf("%.9g %.9g %.9g %.9g\n", texels[i][0], texels[i][1], texels[i][2], texels[i][3]);
    tp_texture_destroy(texture);
    return 0;
}
