// Launches the kernels for arrays of floats: those of dense.cuh and features.cuh.
#include "dense.cuh"
#include "exact_sum.cuh"
#include "launch.cuh"

namespace {

// Linear in 2D, linear in 3D, or cubic in 2D.
int filter_number(const WarpJob &job) {
    return job.taps == 4 ? 2 : job.axes - 2;
}

Divisor divisor_of(int number) {
    unsigned shift = 0;
    while (1LL << shift < number) shift++;
    return {unsigned((1ULL << (32 + shift)) / unsigned(number) + 1), shift};
}

} // namespace

// A point's channels are shared among as many threads as it takes to fill a large GPU, since each of them
// must find the taps anew. Only a sum over the channels ties those threads to one block.
cudaError_t tp_launch_features(WarpJob *job, bool backward, tp_stream stream) {
    static const Kernel kernels[2][3] = {
        {forward_features<2, 2>, forward_features<3, 2>, forward_features<2, 4>},
        {backward_features<2, 2>, backward_features<3, 2>, backward_features<2, 4>}};
    constexpr unsigned enough_threads = 1U << 18, least_channels = 4;
    unsigned channels = unsigned(job->extent[CHANNEL]), groups = 1;
    unsigned most_groups = job->by_coords.data ? block_threads / 32 : 1024;
    job->point_count = unsigned(job->extent[ITEM]);
    for (int a = X; a <= Z; a++) {
        job->point_count *= unsigned(job->extent[a]);
        job->by_extent[a] = divisor_of(job->extent[a]);
    }
    while (groups < most_groups && job->point_count < enough_threads / groups &&
           channels >= 2 * groups * least_channels)
        groups *= 2;
    job->group_channels = int(blocks_for(channels, groups));
    dim3 block = job->by_coords.data ? dim3(block_threads / groups, groups) : dim3(block_threads);
    plan_walks(job, block.x);
    void *arguments[] = {job};
    return cudaLaunchKernel(reinterpret_cast<const void *>(kernels[backward][filter_number(*job)]),
                            {blocks_for(job->point_count, block.x), groups / block.y}, block, arguments, 0,
                            stream);
}

cudaError_t tp_launch_dense(WarpJob *job, bool backward, tp_stream stream) {
    static const Kernel kernels[3][3] = {{forward_dense<2, 2>, forward_dense<3, 2>, forward_dense<2, 4>},
                                         {backward_dense<2, false>, backward_dense<3, false>},
                                         {backward_dense<2, true>, backward_dense<3, true>}};
    Kernel kernel = kernels[job->by_texel.data ? 2 : backward][filter_number(*job)];
    dim3 block = job->axes == 3 ? dim3(DENSE_WIDTH, 2, 4) : dim3(DENSE_WIDTH, 8);
    job->planes = blocks_for(job->extent[Z], block.z);
    job->by_extent[Z] = divisor_of(int(job->planes));
    plan_walks(job, block.x);
    dim3 grid = {blocks_for(job->extent[X], block.x),
                 blocks_for(job->extent[Y], block.y * unsigned(dense_points(job->taps))),
                 job->planes * unsigned(job->extent[ITEM])};
    void *arguments[] = {job};
    return cudaLaunchKernel(reinterpret_cast<const void *>(kernel), grid, block, arguments,
                            job->by_texel.data ? box_capacity * sizeof(float) : 0, stream);
}
