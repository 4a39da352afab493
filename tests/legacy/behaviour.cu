/* Prints what odd and wrong calls do. cuda11.txt is what this program printed on an H200 with the headers and
 * the runtime of CUDA 11.8, and with legacy.h it must print the same. Messages go to stderr.
 *
 * nvcc 12.4 compiled it for that, and cannot lower CUDA 11's fetches, so those came from legacy/fetch.h.
 * Every host call and every launch was CUDA 11.8's. */
#include <initializer_list>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef TP_LEGACY
#include <texprobe/runtime.h>
#endif

texture<float> line;
texture<int> integers;
texture<float, 2> image;
texture<int, 2> integer_image;
texture<unsigned char, 2, cudaReadModeNormalizedFloat> bytes;
__attribute__((used)) texture<int, 1, cudaReadModeNormalizedFloat> wide;
texture<float> never_fetched;
__attribute__((used)) texture<double> doubles;
surface<void, 2> canvas;

enum { FLOATS = 4096, POINTS = 4 };
struct Points {
    float x[POINTS];
};
typedef void Reader(float *, Points);

#define READER(name, ...)                                                                                    \
    __global__ void name(float *out, Points points) {                                                        \
        const float x = points.x[threadIdx.x];                                                               \
        out[threadIdx.x] = (__VA_ARGS__);                                                                    \
    }
READER(read_line, tex1Dfetch(line, x))
READER(sample_line, tex1D(line, x))
READER(read_integers, __int_as_float(tex1Dfetch(integers, x)))
READER(read_image, tex2D(image, x, 1.5f))
READER(read_integer_image, __int_as_float(tex2D(integer_image, x, 1.5f)))
READER(read_bytes, tex2D(bytes, x, 0.5f))
__global__ void read_wide(float *out, Points) {
    asm("{ .reg .f32 y, z, w; tex.1d.v4.f32.s32 {%0, y, z, w}, [wide, {0}]; }" : "=f"(out[0]));
}
READER(read_canvas, surf2Dread<float>(canvas, 4 * int(x), 1, cudaBoundaryModeZero))

static float *buffer, *out, host[FLOATS];
static size_t offset;
static int unexplained;

static void report(const char *what, cudaError_t status) {
    const cudaError_t last = cudaGetLastError();
    printf("%s: %s%s", what, cudaGetErrorName(status),
           (last != cudaSuccess) == (status != cudaSuccess) ? "" : ", not in cudaGetLastError");
    /* No call can leave these in cudaGetLastError any more. */
    const bool retired = status == cudaErrorInvalidTexture || status == cudaErrorInvalidTextureBinding ||
                         status == cudaErrorInvalidSurface || status == cudaErrorSymbolNotFound;
    if (last != status && !retired) printf(", last %s", cudaGetErrorName(last));
    if (offset != 1 && status == cudaSuccess) printf(", offset %zu", offset);
    putchar('\n');
    offset = 1;
#ifdef TP_LEGACY
    if (status != cudaSuccess) fprintf(stderr, "%s\n", tp_last_error());
    unexplained += (status != cudaSuccess) != (tp_last_error()[0] != '\0');
    tp_set_last_error(NULL);
#endif
}
#define CALL(...) report(#__VA_ARGS__, (__VA_ARGS__))
#define SET(...) (puts(#__VA_ARGS__), (void)(__VA_ARGS__))

static void launch(Reader *reader, float a = 0, float b = 1, float c = 15, float d = 16) {
    float values[POINTS] = {};
    reader<<<1, POINTS>>>(out, Points{{a, b, c, d}});
    if (cudaPeekAtLastError() != cudaSuccess) return report("    launch", cudaPeekAtLastError());
    const cudaError_t copied = cudaMemcpy(values, out, sizeof values, cudaMemcpyDeviceToHost);
    printf("    at %g %g %g %g:", a, b, c, d);
    for (float value : values) printf(" %.6g", value);
    printf("%s\n", copied == cudaSuccess ? "" : " (fault)");
#ifdef TP_LEGACY
    tp_set_last_error(NULL); /* of a field that was mended in time */
#endif
}

/* For settings that CUDA 11 refused at the launch, and legacy.h refuses at the bind. */
static cudaError_t then_launch(cudaError_t bound, Reader *reader) {
    reader<<<1, POINTS>>>(out, Points());
    return bound != cudaSuccess ? bound : cudaPeekAtLastError();
}

static cudaArray_t new_array(cudaChannelFormatDesc format, size_t height = 16, unsigned flags = 0) {
    cudaArray_t array = NULL;
    const size_t row = 16 * size_t(format.x + format.y + format.z + format.w) / 8;
    cudaMallocArray(&array, &format, 16, height, flags);
    cudaMemcpy2DToArray(array, 0, 0, host, row, row, height ? height : 1, cudaMemcpyHostToDevice);
    return array;
}

static const cudaChannelFormatDesc FLOAT = cudaCreateChannelDesc<float>(), INT = cudaCreateChannelDesc<int>(),
                                   UINT = cudaCreateChannelDesc<unsigned>(),
                                   FLOAT4 = cudaCreateChannelDesc<float4>(),
                                   UCHAR = cudaCreateChannelDesc<unsigned char>(),
                                   HALF = cudaCreateChannelDescHalf(), SHORT = cudaCreateChannelDesc<short>(),
                                   THREE = cudaCreateChannelDesc(32, 32, 32, 0, cudaChannelFormatKindFloat),
                                   NONE = cudaCreateChannelDesc(32, 0, 0, 0, cudaChannelFormatKindNone);

static void linear_memory() {
    CALL(cudaGetTextureAlignmentOffset(&offset, line));
    CALL(cudaUnbindTexture(line));
    CALL(cudaBindTexture(&offset, line, buffer, 64));
    launch(read_line);
    CALL(cudaBindTexture(NULL, line, buffer + 1));
    CALL(cudaGetTextureAlignmentOffset(&offset, line));
    launch(read_line);
    CALL(cudaBindTexture(&offset, line, buffer + 129, 60));
    CALL(cudaGetTextureAlignmentOffset(&offset, line));
    CALL(cudaGetTextureAlignmentOffset(NULL, line));
    launch(read_line);
    CALL(cudaBindTexture(&offset, line, (char *)buffer + 2, 64));
    CALL(cudaBindTexture(&offset, line, buffer, 62));
    launch(read_line, 13, 14, 15, 16);
    CALL(cudaBindTexture(&offset, line, buffer));
    launch(read_line, -1, 4095, 4096, 5000);
    CALL(cudaBindTexture(&offset, line, buffer + 1));
    launch(read_line, -1, 4095, 4096, 5000);
    CALL(cudaBindTexture(&offset, line, buffer, 20000));
    launch(read_line, -1, 4095, 4096, 4999);
    CALL(cudaBindTexture(&offset, line, buffer, size_t(1) << 40));
    CALL(cudaBindTexture(&offset, line, buffer, size_t(0)));
    CALL(cudaGetTextureAlignmentOffset(&offset, line));
    CALL(cudaBindTexture(&offset, line, NULL, size_t(0)));
    CALL(cudaGetTextureAlignmentOffset(&offset, line));
    CALL(cudaBindTexture(&offset, line, NULL, 64));
    CALL(cudaBindTexture(&offset, line, NULL));
    alignas(512) static float pageable[128];
    CALL(cudaBindTexture(&offset, line, pageable, 64));
    CALL(cudaBindTexture(&offset, line, pageable));
    CALL(cudaBindTexture(&offset, line, buffer));
    CALL(cudaUnbindTexture(line));
    CALL(cudaGetTextureAlignmentOffset(&offset, line));
}

static void other_allocations() {
    float *mapped = NULL, *pooled = NULL;
    cudaHostAlloc(&mapped, sizeof host, cudaHostAllocMapped);
    memcpy(mapped, host, sizeof host);
    CALL(cudaBindTexture(&offset, line, mapped));
    launch(read_line, 0, 1, 4095, 4096);
    cudaMallocAsync(&pooled, sizeof host, 0);
    cudaMemcpy(pooled, host, sizeof host, cudaMemcpyHostToDevice);
    CALL(cudaBindTexture(&offset, line, pooled));
    launch(read_line, 0, 1, 4095, 4096);
    CALL(cudaUnbindTexture(line));
}

static void formats() {
    CALL(cudaBindTexture(&offset, line, buffer + 128));
    CALL(cudaBindTexture(&offset, line, buffer, INT));
    CALL(cudaGetTextureAlignmentOffset(&offset, line));
    CALL(cudaBindTexture(&offset, line, buffer, FLOAT4));
    CALL(cudaBindTexture(&offset, line, buffer, HALF));
    launch(read_line);
    CALL(cudaBindTexture(&offset, line, buffer, THREE));
    CALL(cudaBindTexture(&offset, line, buffer, NONE));
    CALL(cudaBindTexture(&offset, integers, buffer, UINT));
    CALL(cudaBindTexture(&offset, integers, buffer, SHORT));
    CALL(cudaBindTexture(&offset, integers, buffer, FLOAT4));
    SET(integers.channelDesc = FLOAT4);
    CALL(cudaBindTexture(&offset, integers, buffer));
    launch(read_integers);
    SET(integers.channelDesc = INT);
    launch(read_integers);
    CALL(cudaBindTexture(&offset, integers, buffer));
    SET(integers.channelDesc = FLOAT4);
    launch(read_integers);
    SET(integers.channelDesc = INT);
    CALL(then_launch(cudaBindTexture(NULL, wide, buffer), read_wide));
    CALL(cudaUnbindTexture(wide));
    CALL(cudaBindTexture(&offset, doubles, buffer));
    CALL(cudaBindTexture(&offset, doubles, buffer, cudaCreateChannelDesc<int2>()));
    CALL(cudaUnbindTexture(doubles));
}

static void pitched_memory() {
    CALL(cudaBindTexture2D(&offset, image, buffer, 16, 4, 128));
    launch(read_image);
    CALL(cudaBindTexture2D(NULL, image, buffer + 8, 16, 4, 128));
    CALL(cudaBindTexture2D(&offset, image, buffer + 8, 16, 4, 128));
    CALL(cudaGetTextureAlignmentOffset(&offset, image));
    launch(read_image, 0, 15, 23, 24);
    CALL(cudaBindTexture2D(&offset, image, buffer + 1, 16, 4, 64));
    CALL(cudaBindTexture2D(&offset, image, buffer, 16, 4, 68));
    CALL(cudaBindTexture2D(&offset, image, buffer, 17, 1, 68));
    launch(read_image);
    CALL(cudaBindTexture2D(&offset, image, buffer, 17, 1, 0));
    CALL(cudaBindTexture2D(&offset, image, buffer, 32, 4, 64));
    CALL(cudaBindTexture2D(&offset, image, buffer, 0, 4, 64));
    CALL(cudaBindTexture2D(&offset, image, buffer, 16, 0, 64));
    CALL(cudaBindTexture2D(&offset, image, buffer, 16, 1000, 64));
    CALL(cudaBindTexture2D(&offset, image, buffer, 16, 1 << 20, 64));
    CALL(cudaBindTexture2D(&offset, image, NULL, 16, 4, 64));
    CALL(cudaBindTexture2D(&offset, image, buffer, INT, 16, 4, 64));
    CALL(cudaBindTexture2D(&offset, image, buffer, THREE, 16, 4, 64));
    CALL(cudaBindTexture2D(&offset, image, buffer, HALF, 16, 4, 64));
    launch(read_image);
}

static void arrays() {
    cudaArray_t floats = new_array(FLOAT), ints = new_array(INT), halves = new_array(HALF),
                row = new_array(FLOAT, 0);
    cudaArray_t writable = new_array(FLOAT, 16, cudaArraySurfaceLoadStore);
    cudaMipmappedArray_t mipmap = NULL;
    cudaMallocMipmappedArray(&mipmap, &INT, make_cudaExtent(16, 16, 0), 2);
    CALL(cudaBindTextureToArray(image, floats));
    CALL(cudaGetTextureAlignmentOffset(&offset, image));
    launch(read_image);
    CALL(cudaBindTextureToArray(image, ints));
    launch(read_image);
    CALL(cudaBindTextureToArray(image, ints, FLOAT));
    CALL(cudaBindTextureToArray(image, floats, INT));
    CALL(cudaBindTextureToArray(image, floats, THREE));
    CALL(cudaBindTextureToArray(image, floats, HALF));
    CALL(cudaBindTextureToArray(image, new_array(FLOAT4)));
    CALL(cudaBindTextureToArray(image, halves, FLOAT));
    CALL(cudaBindTextureToArray(image, halves));
    launch(read_image);
    CALL(cudaBindTextureToArray(image, NULL));
    CALL(cudaBindTextureToArray(image, row));
    CALL(cudaBindTextureToArray(line, floats));
    CALL(cudaBindTextureToArray(line, row));
    launch(sample_line);
    CALL(cudaBindTexture(&offset, line, buffer));
    launch(read_line);
    CALL(cudaBindTexture(&offset, image, buffer));
    CALL(cudaBindTextureToMipmappedArray(image, mipmap));
    CALL(cudaBindTextureToMipmappedArray(image, mipmap, FLOAT));
    CALL(cudaBindTextureToMipmappedArray(integer_image, mipmap));
    CALL(cudaBindTextureToMipmappedArray(image, NULL));
    CALL(cudaBindSurfaceToArray(canvas, floats));
    CALL(cudaBindSurfaceToArray(canvas, NULL));
    CALL(cudaBindSurfaceToArray(canvas, writable, INT));
    CALL(cudaBindSurfaceToArray(canvas, writable, THREE));
    CALL(cudaBindSurfaceToArray(canvas, writable));
    launch(read_canvas);
}

static void fields() {
    cudaArray_t ints = new_array(INT);
    SET(integer_image.filterMode = cudaFilterModeLinear);
    CALL(then_launch(cudaBindTextureToArray(integer_image, ints), read_integer_image));
    SET(integer_image.filterMode = cudaFilterModePoint);
    launch(read_integer_image);
    SET(integer_image.filterMode = cudaFilterModeLinear);
    launch(read_integer_image);
    SET(integer_image.filterMode = cudaFilterModePoint);
    launch(read_integer_image);
    SET(integer_image.filterMode = cudaFilterModeLinear, integer_image.filterMode = cudaFilterModePoint);
    launch(read_integer_image);

    CALL(cudaBindTextureToArray(image, new_array(FLOAT)));
    SET(image.addressMode[0] = cudaAddressModeWrap);
    launch(read_image, -1, 0, 16, 17);
    SET(image.addressMode[0] = cudaAddressModeBorder);
    launch(read_image, -1, 0, 16, 17);
    SET(image.maxAnisotropy = 99, image.sRGB = 1);
    launch(read_image);
    SET(image.minMipmapLevelClamp = 3, image.mipmapLevelBias = 100);
    launch(read_image);

    SET(line.filterMode = cudaFilterModeLinear, line.normalized = 1);
    CALL(cudaBindTexture(&offset, line, buffer, 64));
    launch(read_line);
    CALL(cudaBindTextureToArray(bytes, new_array(UCHAR)));
    SET(bytes.filterMode = cudaFilterModeLinear);
    launch(read_bytes, 2.5f, 3, 3.5f, 6.5f);
    CALL(cudaBindTextureToArray(bytes, new_array(FLOAT)));
    SET(bytes.channelDesc = HALF);
    CALL(cudaBindTextureToArray(bytes, new_array(HALF)));
    launch(read_bytes, 2.5f, 3, 3.5f, 6.5f);
    SET(bytes.channelDesc = FLOAT);
    CALL(then_launch(cudaBindTextureToArray(bytes, new_array(FLOAT)), read_bytes));
    CALL(cudaUnbindTexture(bytes));
    SET(integers.filterMode = cudaFilterModeLinear);
    CALL(then_launch(cudaBindTexture(NULL, integers, buffer), read_integers));
}

static void strangers() {
    const texture<float> copy = line;
    const surface<void, 2> other_canvas;
    const textureReference *found = NULL, *nothing = NULL;
    const surfaceReference *found_surface = NULL;
    CALL(cudaBindTexture(&offset, copy, buffer));
    CALL(cudaUnbindTexture(copy));
    CALL(cudaGetTextureAlignmentOffset(&offset, copy));
    CALL(cudaGetTextureReference(&found, &copy));
    CALL(cudaGetTextureReference(&found, "line"));
    CALL(cudaGetTextureReference(&found, &canvas));
    CALL(cudaGetSurfaceReference(&found_surface, &line));
    CALL(cudaBindSurfaceToArray(other_canvas, new_array(FLOAT, 16, cudaArraySurfaceLoadStore)));
    CALL(cudaBindTexture(&offset, nothing, buffer, &FLOAT));
    CALL(cudaUnbindTexture(nothing));
    CALL(cudaBindTextureToArray(image, NULL, FLOAT));
    CALL(cudaBindTextureToMipmappedArray(image, NULL, FLOAT));
    CALL(cudaBindSurfaceToArray(canvas, NULL, FLOAT));
}

static void reset() {
    CALL(cudaBindTexture(&offset, line, buffer));
    CALL(cudaDeviceReset());
    CALL(cudaGetTextureAlignmentOffset(&offset, line));
    CALL(cudaUnbindTexture(line));
#ifdef TP_LEGACY /* this nvcc drops a reference that no kernel uses; binding one must still do no harm */
    cudaMalloc(&buffer, sizeof host);
    if (cudaBindTexture(NULL, never_fetched, buffer) != cudaSuccess) puts("an unused reference is refused");
    never_fetched.normalized = 1;
    if (cudaUnbindTexture(never_fetched) != cudaSuccess || cudaGetLastError() != cudaSuccess)
        puts("it left an error");
#endif
}

static void unbound() {
    CALL(cudaBindTexture(&offset, line, buffer));
    CALL(cudaUnbindTexture(line));
    launch(read_line);
}

static void never_bound() {
    launch(read_line);
}

static void graphs() {
    cudaStream_t stream = NULL;
    cudaGraph_t graph = NULL;
    cudaStreamCreate(&stream);
    CALL(cudaBindTexture(&offset, line, buffer));
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    read_line<<<1, POINTS, 0, stream>>>(out, Points());
    printf("captured launch: %s\n", cudaGetErrorName(cudaGetLastError()));
    cudaStreamEndCapture(stream, &graph);

    Points points = {};
    void *arguments[] = {static_cast<void *>(&out), &points};
    cudaKernelNodeParams launch = {reinterpret_cast<void *>(read_line), 1, POINTS, 0, arguments, NULL};
    cudaGraphNode_t node = NULL;
    cudaGraphCreate(&graph, 0);
    printf("kernel node: %s\n", cudaGetErrorName(cudaGraphAddKernelNode(&node, graph, NULL, 0, &launch)));
}

static int run(void (*group)()) {
    if (cudaMalloc(&buffer, sizeof host) != cudaSuccess) {
        puts("skipped: no GPU");
        return 77;
    }
    for (int index = 0; index < FLOATS; index++) host[index] = index + 100;
    cudaMalloc(&out, POINTS * sizeof(float));
    cudaMemcpy(buffer, host, sizeof host, cudaMemcpyHostToDevice);
    offset = 1;
    group();
    return unexplained != 0;
}

/* Each group has a process of its own, because some end in a fault. */
int main() {
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (auto group : {linear_memory, other_allocations, formats, pitched_memory, arrays, fields, strangers,
                       reset, unbound, never_bound, graphs}) {
        int status = -1;
        if (fork() == 0) return run(group);
        wait(&status);
        if (WIFEXITED(status) && WEXITSTATUS(status) == 77) return 77;
        puts(status == 0 ? "" : "the group failed\n");
    }
    return 0;
}
