/* What references cost, as ratios to texture objects and to bare launches in the same run. */
#include <algorithm>
#include <chrono>
#include <stdio.h>
#include <stdlib.h>
#include <vector>

texture<float> line;
texture<float, 2> image(0, cudaFilterModeLinear);

__constant__ cudaTextureObject_t current_object;

enum { SIDE = 8192, TEXELS = SIDE * SIDE, TAPS = 16, ROUNDS = 101, LAUNCHES = 200 };

template <bool by_reference> __global__ void copy_line(float *out, cudaTextureObject_t object) {
    const int index = blockIdx.x * blockDim.x + threadIdx.x;
    out[index] = by_reference ? tex1Dfetch(line, index) : tex1Dfetch<float>(object, index);
}

template <bool by_reference> __global__ void blur_image(float *out, cudaTextureObject_t object) {
    const int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0;
    for (int tap = 0; tap < TAPS; tap++) {
        const float x = column + 0.7f * (tap & 3), y = row + 0.7f * (tap >> 2);
        sum += by_reference ? tex2D(image, x, y) : tex2D<float>(object, x, y);
    }
    out[row * SIDE + column] = sum;
}

static void must(cudaError_t status) {
    if (status == cudaSuccess) return;
    fprintf(stderr, "%s\n", cudaGetErrorString(status));
    exit(1);
}

template <class Work> static double microseconds(int repeats, Work work) {
    must(cudaDeviceSynchronize());
    const auto start = std::chrono::steady_clock::now();
    for (int repeat = 0; repeat < repeats; repeat++) work(repeat);
    must(cudaDeviceSynchronize());
    const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
    must(cudaGetLastError());
    return time.count() / repeats;
}

/* The two take turns, so that a drifting clock touches both. */
template <class Work, class Baseline>
static void compare(const char *name, int repeats, Work work, Baseline baseline) {
    std::vector<double> times[2];
    for (int round = 0; round < ROUNDS; round++) {
        times[0].push_back(microseconds(repeats, work));
        times[1].push_back(microseconds(repeats, baseline));
    }
    for (std::vector<double> &series : times) std::sort(series.begin(), series.end());
    const double time = times[0][ROUNDS / 2], base = times[1][ROUNDS / 2];
    printf("%-56s %9.2f us %9.2f us %6.3fx\n", name, time, base, time / base);
}

static cudaTextureObject_t new_object(const cudaResourceDesc &memory, cudaTextureFilterMode filter) {
    cudaTextureDesc settings = {};
    cudaTextureObject_t object = 0;
    settings.filterMode = filter;
    settings.addressMode[0] = settings.addressMode[1] = cudaAddressModeClamp;
    must(cudaCreateTextureObject(&object, &memory, &settings, nullptr));
    return object;
}

int main() {
    const size_t bytes = TEXELS * sizeof(float), row = SIDE * sizeof(float);
    float *in = nullptr, *out = nullptr;
    cudaArray_t planes[2];
    if (cudaFree(nullptr) != cudaSuccess) {
        puts("skipped: no GPU");
        return 77;
    }
    std::vector<float> values(TEXELS);
    for (unsigned index = 0; index < TEXELS; index++) values[index] = (index * 2654435761U >> 8) * 1e-6f;
    must(cudaMalloc(&in, bytes));
    must(cudaMalloc(&out, bytes));
    must(cudaMemcpy(in, values.data(), bytes, cudaMemcpyHostToDevice));
    for (cudaArray_t &plane : planes) {
        must(cudaMallocArray(&plane, &image.channelDesc, SIDE, SIDE));
        must(cudaMemcpy2DToArray(plane, 0, 0, in, row, row, SIDE, cudaMemcpyDeviceToDevice));
    }

    cudaResourceDesc linear = {}, array = {};
    linear.resType = cudaResourceTypeLinear;
    linear.res.linear = {in, line.channelDesc, bytes};
    array.resType = cudaResourceTypeArray;
    array.res.array.array = planes[0];
    const cudaTextureObject_t line_object = new_object(linear, cudaFilterModePoint);
    const cudaTextureObject_t image_object = new_object(array, cudaFilterModeLinear);
    must(cudaBindTexture(nullptr, line, in));
    must(cudaBindTextureToArray(image, planes[0]));

    const dim3 tile(16, 16), tiles(SIDE / 16, SIDE / 16);
    compare(
        "tex1Dfetch kernel / its twin", 4, [&](int) { copy_line<true><<<TEXELS / 256, 256>>>(out, 0); },
        [&](int) { copy_line<false><<<TEXELS / 256, 256>>>(out, line_object); });
    compare(
        "bilinear tex2D kernel / its twin", 4, [&](int) { blur_image<true><<<tiles, tile>>>(out, 0); },
        [&](int) { blur_image<false><<<tiles, tile>>>(out, image_object); });

    auto launch_line = [&](int) { copy_line<true><<<1, 32>>>(out, 0); };
    auto launch_image = [&](int) { blur_image<true><<<1, 32>>>(out, 0); };
    auto launch_twin = [&](int) { copy_line<false><<<1, 32>>>(out, line_object); };
    auto bind_line = [&](int turn) {
        cudaBindTexture(nullptr, line, in + size_t(turn & 1) * 1024, 4096);
        launch_line(turn);
    };
    auto bind_image = [&](int turn) {
        cudaBindTextureToArray(image, planes[turn & 1]);
        launch_image(turn);
    };
    auto set_field = [&](int turn) {
        image.filterMode = turn & 1 ? cudaFilterModeLinear : cudaFilterModePoint;
        launch_image(turn);
    };
    compare("bind the same buffer and launch / launch", LAUNCHES, [&](int) { bind_line(0); }, launch_line);
    compare("bind the same array and launch / launch", LAUNCHES, [&](int) { bind_image(0); }, launch_image);
    compare(
        "set the same filterMode and launch / launch", LAUNCHES, [&](int) { set_field(0); }, launch_image);
    compare("bind another buffer and launch / launch", LAUNCHES, bind_line, launch_line);
    compare("bind another array and launch / launch", LAUNCHES, bind_image, launch_image);
    compare("set another filterMode and launch / launch", LAUNCHES, set_field, launch_image);
    compare("launch / launch of the twin", LAUNCHES, launch_line, launch_twin);

    /* The least that the other route, a texture object in constant memory, would pay for a bind. */
    auto swap_object = [&](int turn) {
        cudaMemcpyToSymbolAsync(current_object, turn & 1 ? &line_object : &image_object, sizeof line_object);
        launch_twin(turn);
    };
    compare("copy a handle to a symbol and launch / launch", LAUNCHES, swap_object, launch_twin);
    return 0;
}
