// The kernels of tp_warp and its backward pass that take any job, and how their grids cover the output.
#include "exact_sum.cuh"
#include "launch.cuh"
#include "scatter.cuh"
#include "tile.cuh"

#include <algorithm>

namespace {

template <int axes, int taps>
__global__ __launch_bounds__(block_threads, 4) void forward_tiles(const __grid_constant__ WarpJob job) {
    Points<axes, taps> points(job);
    constexpr int count = points.count;
    points.locate();
    ROLLED for (int channel = 0; channel < job.extent[CHANNEL]; channel++) {
        tp_filtered sums[count];
        float values[count];
        points.blend(channel, sums);
        FOR(i, count) values[i] = sums[i].value;
        if (points.inner != points.all)
            FOR(i, count)
                if (!(points.inner >> i & 1)) values[i] = job.fill[channel & 3];
        points.store_floats(job.walk.out, channel, values);
    }
    points.finish([&](Point point) { forward_point(&job, axes, taps, point); });
}

template <int axes, int taps>
__global__ __launch_bounds__(block_threads, 4) void backward_tiles(const __grid_constant__ WarpJob job) {
    Points<axes, taps> points(job);
    constexpr int count = points.count;
    float amounts[count], gradients[3][count] = {};
    bool is_preloaded = job.out.type == TP_TYPE_F32; // while the coordinates are on their way too
    if (is_preloaded) points.load(job.walk.out, 0, amounts);
    points.locate();
    Scatter<axes, taps, Points<axes, taps>> scatter(points, job.by_texel.data);
    ROLLED for (int channel = 0; channel < job.extent[CHANNEL]; channel++) {
        points.forget();
        if (channel > 0 || !is_preloaded) points.load_floats(job.walk.out, channel, amounts);
        if (job.by_coords.data) {
            tp_filtered sums[count];
            points.blend(channel, sums);
            FOR(i, count) {
                gradients[X][i] += amounts[i] * sums[i].by_x;
                gradients[Y][i] += amounts[i] * sums[i].by_y;
                gradients[Z][i] += amounts[i] * sums[i].by_z;
            }
        }
        if (job.by_texel.data) scatter.add(channel, amounts);
    }
    FOR(a, axes)
        FOR(i, count) gradients[a][i] = points.inner >> i & 1 ? gradients[a][i] * job.axis[a].scale_float : 0;
    if (axes == 2 && job.walk.by_coords.packed) {
        float2 pairs[count];
        FOR(i, count) pairs[i] = {gradients[X][i], gradients[Y][i]};
        points.store(job.walk.by_coords, 0, pairs);
    } else if (axes == 3 && job.walk.by_coords.packed) {
        points.store_triples(job.walk.by_coords, gradients);
    } else if (job.by_coords.data) {
        FOR(a, axes) points.store_floats(job.walk.by_coords, a, gradients[a]);
    }
    points.finish([&](Point point) { backward_point(&job, axes, taps, point); });
}

template <int axes>
__global__ __launch_bounds__(block_threads, 4) void nearest_tiles(const __grid_constant__ WarpJob job) {
    Points<axes, 1> points(job);
    points.locate();
    ROLLED for (int channel = 0; channel < job.extent[CHANNEL]; channel++) {
        points.forget();
        switch (width_of(job.out.type)) {
        case 1: points.template copy_nearest<unsigned char>(channel); break;
        case 2: points.template copy_nearest<unsigned short>(channel); break;
        case 4: points.template copy_nearest<unsigned>(channel); break;
        default: points.template copy_nearest<Bits>(channel);
        }
    }
    points.finish([&](Point point) { forward_point(&job, axes, 1, point); });
}

// The kernels below have one point for each thread.

__global__ void forward_points(const __grid_constant__ WarpJob job) {
    if (Point point = own_point(job, 1); in_output(job, point))
        forward_point(&job, job.axes, job.taps, point);
}

__global__ void backward_points(const __grid_constant__ WarpJob job) {
    if (Point point = own_point(job, 1); in_output(job, point))
        backward_point(&job, job.axes, job.taps, point);
}

__global__ void find_largest(const __grid_constant__ WarpJob job) {
    Point point = own_point(job, 1);
    float largest = 0;
    if (!in_output(job, point)) return;
    ROLLED for (int channel = 0; channel < job.extent[CHANNEL]; channel++) {
        float size = fabsf(load_float(&job.out, offset_of(&job.out, point, channel)));
        if (isfinite(size)) largest = fmaxf(largest, size);
    }
    if (__float_as_uint(largest) > job.sums[0]) atomicMax(job.sums, Bits(__float_as_uint(largest)));
}

// Moves the window's sums to the gradient, and leaves them zero for the next.
__global__ void add_sums(const __grid_constant__ WarpJob job) {
    long long at = static_cast<long long>(blockIdx.x) * block_threads + threadIdx.x;
    if (at >= job.sum_count || job.sums[1 + at] == 0) return;
    double sum = double(static_cast<long long>(job.sums[1 + at])) * power_of_two(-sum_exponent(&job));
    static_cast<float *>(job.by_texel.data)[job.first_sum + at] += float(sum);
    job.sums[1 + at] = 0;
}

// A tile is close to a square or a cube, so that it reads about as many cache lines whichever way the image
// is turned. What a thin output has no use for goes to its other axes.
dim3 block_for(const WarpJob &job, int points) {
    unsigned side[3] = {1, 1, 1}, threads = 1;
    const unsigned square[3] = {16, 16, 4}, brick[3] = {16, 4, 4}, cube[3] = {8, 8, 4};
    const unsigned *wanted = job.extent[Z] == 1  ? square
                             : job.by_texel.data ? cube
                                                 : brick; // a box must hold it turned
    const unsigned most[3] = {block_threads, block_threads, 64};
    auto grow = [&](int a, unsigned limit) {
        for (; threads < block_threads && side[a] < limit &&
               side[a] * (a == X ? unsigned(points) : 1) < unsigned(job.extent[a]);
             threads *= 2)
            side[a] *= 2;
    };
    for (int a = X; a <= Z; a++) grow(a, wanted[a]);
    for (int a = X; a <= Z; a++) grow(a, most[a]);
    return {side[X] * block_threads / threads, side[Y], side[Z]};
}

// A grid has at most 65,535 blocks along y and z, so a large output takes several.
cudaError_t cover(Kernel kernel, WarpJob *job, int points, tp_stream stream) {
    constexpr unsigned most = 65535;
    dim3 block = block_for(*job, points);
    unsigned columns = blocks_for(job->extent[X], block.x * unsigned(points)),
             rows = blocks_for(job->extent[Y], block.y);
    unsigned planes = blocks_for(job->extent[Z], block.z), items = unsigned(job->extent[ITEM]);
    unsigned items_at_once = planes < most ? most / planes : 1;
    job->planes = planes;
    plan_walks(job, block.x);
    size_t shared_bytes = job->by_texel.data && !job->sums ? box_capacity * sizeof(float) : 0;
    cudaError_t error = cudaSuccess;
    for (unsigned item = 0; item < items; item += items_at_once) {
        unsigned depth = planes * std::min(items_at_once, items - item);
        for (unsigned z = 0; z < depth; z += most)
            for (unsigned y = 0; y < rows && error == cudaSuccess; y += most) {
                job->origin[Y] = int(y), job->origin[Z] = int(z), job->origin[ITEM] = int(item);
                void *arguments[] = {job};
                error = cudaLaunchKernel(reinterpret_cast<const void *>(kernel),
                                         {columns, std::min(most, rows - y), std::min(most, depth - z)},
                                         block, arguments, shared_bytes, stream);
            }
    }
    return error;
}

} // namespace

cudaError_t tp_launch_warp(WarpJob *job, bool backward, tp_stream stream) {
    static const Kernel tiled[2][2][2] = {
        {{forward_tiles<2, 2>, forward_tiles<2, 4>}, {forward_tiles<3, 2>, forward_tiles<3, 4>}},
        {{backward_tiles<2, 2>, backward_tiles<2, 4>}, {backward_tiles<3, 2>, backward_tiles<3, 4>}}};
    if (job->way == WAY_DENSE) return tp_launch_dense(job, backward, stream);
    if (job->way == WAY_FEATURES) return tp_launch_features(job, backward, stream);
    if (job->reader == READ_NONE) return cover(backward ? backward_points : forward_points, job, 1, stream);
    Kernel nearest = job->axes == 3 ? nearest_tiles<3> : nearest_tiles<2>;
    return cover(job->taps == 1 ? nearest : tiled[backward][job->axes == 3][job->taps == 4], job,
                 points_per_thread(job->axes, job->taps), stream);
}

cudaError_t tp_launch_exact_sum(WarpJob *job, long long elements, void *scratch, size_t scratch_bytes,
                                tp_stream stream) {
    long long window = std::min(elements, static_cast<long long>(scratch_bytes / sizeof(Bits)) - 1);
    job->sums = static_cast<Bits *>(scratch);
    cudaError_t error = cudaMemsetAsync(scratch, 0, size_t(window + 1) * sizeof(Bits), stream);
    if (error == cudaSuccess) error = cover(find_largest, job, 1, stream);
    for (job->first_sum = 0; job->first_sum < elements && error == cudaSuccess; job->first_sum += window) {
        job->sum_count = std::min(window, elements - job->first_sum);
        void *arguments[] = {job};
        error = cover(backward_points, job, 1, stream);
        if (error == cudaSuccess)
            error = cudaLaunchKernel(reinterpret_cast<const void *>(add_sums),
                                     blocks_for(job->sum_count, block_threads), block_threads, arguments, 0,
                                     stream);
    }
    return error;
}
