// Cone-beam CT (the FDK method) of a ball, from more projections than one layered texture can hold.
// Batches of projections take turns in two textures, so that one is uploaded while the other is read.
#include <texprobe/device.h>
#include <texprobe/runtime.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <vector>

// Lengths are in voxels. The detector is scaled to stand on the axis of rotation.
constexpr int columns = 64, rows = 24, side = 40, planes = 12;
constexpr size_t pixels = size_t(columns) * rows, voxels = size_t(side) * side * planes;
constexpr float source_distance = 150, pi = 3.14159265F;
constexpr float3 ball = {5, -3, 0};
constexpr float ball_radius = 10, ball_density = 1;

// Where a voxel's shadow falls on the detector, with pixel centres at i + 0.5, and how much it counts.
struct Shadow {
    float u, v, weight;
};

__host__ __device__ Shadow shadow_of(int voxel, float cosine, float sine) {
    int row = voxel / side, plane = row / side;
    float x = float(voxel % side) + 0.5F - side / 2.0F, y = float(row % side) + 0.5F - side / 2.0F;
    float z = float(plane) + 0.5F - planes / 2.0F;
    float zoom = source_distance / (source_distance - x * cosine - y * sine);
    return {zoom * (y * cosine - x * sine) + columns / 2.0F, zoom * z + rows / 2.0F, zoom * zoom};
}

// A layered texture interpolates within a projection and never between two, at half the cost of a 3D one.
__global__ void backproject(tp_handle batch, int first, int count, float step, float *volume) {
    int voxel = int(blockIdx.x * blockDim.x + threadIdx.x);
    if (voxel >= int(voxels)) return;
    float sum = 0;
    for (int layer = 0; layer < count; layer++) {
        float angle = float(first + layer) * step;
        Shadow at = shadow_of(voxel, cosf(angle), sinf(angle));
        sum += at.weight * tp_tex2DLayered_float(batch, at.u, at.v, layer);
    }
    atomicAdd(&volume[voxel], sum * step / 2); // the other stream adds to it too
}

void check(cudaError_t error) {
    if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

std::vector<float> reconstruct_on_gpu(const float *projections, int count, tp_texture_desc desc) {
    tp::Texture batches[] = {tp::Texture(desc), tp::Texture(desc)};
    cudaStream_t streams[2];
    for (cudaStream_t &stream : streams) check(cudaStreamCreate(&stream));
    float *volume;
    check(cudaMalloc(&volume, voxels * sizeof *volume));
    check(cudaMemset(volume, 0, voxels * sizeof *volume));

    // A texture stays with one stream, so its next upload waits for the kernel that still reads it.
    for (int first = 0, turn = 0; first < count; first += int(desc.layers), turn = 1 - turn) {
        tp_region region = {};
        region.slices = std::min(desc.layers, size_t(count - first));
        batches[turn].upload(projections + size_t(first) * pixels, region, streams[turn]);
        backproject<<<(voxels + 127) / 128, 128, 0, streams[turn]>>>(
            batches[turn].handle(), first, int(region.slices), 2 * pi / float(count), volume);
        check(cudaGetLastError());
    }

    std::vector<float> result(voxels);
    check(cudaMemcpy(result.data(), volume, voxels * sizeof *volume, cudaMemcpyDeviceToHost));
    check(cudaFree(volume));
    for (cudaStream_t stream : streams) check(cudaStreamDestroy(stream));
    return result;
}

std::vector<float> reconstruct_on_cpu(const float *projections, int count) {
    std::vector<float> volume(voxels);
    float step = 2 * pi / float(count);
    for (int view = 0; view < count; view++) {
        auto pixel = [&](int u, int v) {
            bool inside = u >= 0 && u < columns && v >= 0 && v < rows;
            return inside ? projections[size_t(view) * pixels + size_t(v * columns + u)] : 0;
        };
        float cosine = cosf(float(view) * step), sine = sinf(float(view) * step);
        for (size_t voxel = 0; voxel < voxels; voxel++) {
            Shadow at = shadow_of(int(voxel), cosine, sine);
            int u = int(floorf(at.u - 0.5F)), v = int(floorf(at.v - 0.5F));
            float a = at.u - 0.5F - float(u), b = at.v - 0.5F - float(v);
            float value = (1 - b) * ((1 - a) * pixel(u, v) + a * pixel(u + 1, v)) +
                          b * ((1 - a) * pixel(u, v + 1) + a * pixel(u + 1, v + 1));
            volume[voxel] += at.weight * value * step / 2;
        }
    }
    return volume;
}

// What the scanner would measure at one angle, weighted by each ray's slant and ramp-filtered along its rows.
void scan(float angle, float *projection) {
    float depth = source_distance - ball.x * cosf(angle) - ball.y * sinf(angle);
    float across = ball.y * cosf(angle) - ball.x * sinf(angle);
    for (int row = 0; row < rows; row++) {
        float measured[columns], v = float(row) + 0.5F - rows / 2.0F;
        for (int column = 0; column < columns; column++) {
            float u = float(column) + 0.5F - columns / 2.0F;
            float length = std::hypot(source_distance, u, v);
            float along = (depth * source_distance + across * u + ball.z * v) / length;
            float miss_squared = depth * depth + across * across + ball.z * ball.z - along * along;
            float chord = 2 * sqrtf(std::max(0.0F, ball_radius * ball_radius - miss_squared));
            measured[column] = ball_density * chord * source_distance / length;
        }
        for (int column = 0; column < columns; column++) {
            float sum = measured[column] / 4;
            for (int other = 1 - column % 2; other < columns; other += 2)
                sum -= measured[other] / (pi * pi * float((column - other) * (column - other)));
            projection[row * columns + column] = sum;
        }
    }
}

bool run() {
    tp_texture_desc desc = {};
    desc.shape = TP_SHAPE_2D_LAYERED;
    desc.width = columns;
    desc.height = rows;
    desc.filter = TP_FILTER_LINEAR;
    desc.address[0] = desc.address[1] = TP_ADDRESS_BORDER; // a ray that misses the detector adds nothing
    tp_limits limits;
    tp::check(tp_texture_limits(&desc, &limits));
    desc.layers = std::min(limits.layers, size_t(512));

    int count = int(limits.layers) + 352;
    float *projections; // page-locked, or the uploads could not overlap the kernels
    check(cudaMallocHost(&projections, size_t(count) * pixels * sizeof *projections));
    for (int view = 0; view < count; view++)
        scan(float(view) * 2 * pi / float(count), projections + size_t(view) * pixels);
    std::vector<float> gpu = reconstruct_on_gpu(projections, count, desc),
                       cpu = reconstruct_on_cpu(projections, count);
    check(cudaFreeHost(projections));

    size_t wrong = 0;
    float worst = 0;
    for (size_t voxel = 0; voxel < voxels; voxel++) {
        float difference = std::fabs(gpu[voxel] - cpu[voxel]);
        wrong += !(difference < 1e-3F);
        worst = std::max(worst, difference);
    }
    int centre = (planes / 2 * side + side / 2 + int(ball.y)) * side + side / 2 + int(ball.x);
    float density = gpu[size_t(centre)];
    printf("%d projections, on a device that allows %zu layers\n", count, limits.layers);
    printf("density in the ball: %.3f of %.3f; largest difference from the CPU: %.1e\n", density,
           ball_density, worst);
    return wrong == 0 && std::fabs(density - ball_density) < 0.02F;
}

int main() {
    try {
        return run() ? 0 : 1;
    } catch (const std::exception &error) {
        fprintf(stderr, "%s\n", error.what());
        return tp_device_check() == TP_ERROR_NO_DEVICE ? 77 : 1;
    }
}
