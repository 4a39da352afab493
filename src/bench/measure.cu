#include "measure.h"

#include "cases.cuh"

#include <texprobe/runtime.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <string>
#include <vector>

namespace {

constexpr size_t threads = size_t(grid_width) * grid_height;
constexpr double fetches_per_clock = 4, loads_per_clock = 32; // of one multiprocessor

void check(cudaError_t error, const char *action) {
    if (error != cudaSuccess)
        throw std::runtime_error(std::string("cannot ") + action + ": " + cudaGetErrorString(error) + ".");
}

using Memory = std::unique_ptr<float, decltype(&cudaFree)>;
using Event = std::unique_ptr<CUevent_st, decltype(&cudaEventDestroy)>;

Memory allocate(size_t count) {
    float *memory = nullptr;
    check(cudaMalloc(&memory, count * sizeof *memory), "allocate the benchmark's 800 MB of device memory");
    return {memory, cudaFree};
}

Event record() {
    cudaEvent_t made = nullptr;
    check(cudaEventCreate(&made), "create an event");
    Event event(made, cudaEventDestroy);
    check(cudaEventRecord(made), "record an event");
    return event;
}

// The launches are queued back to back, so that the time to launch is hidden behind the one before.
template <class Work> double median_milliseconds(int repeats, Work work) {
    for (int warm_up = 0; warm_up < 5; warm_up++) work();
    std::vector<Event> events;
    events.push_back(record());
    for (int i = 0; i < repeats; i++) {
        work();
        events.push_back(record());
    }
    check(cudaDeviceSynchronize(), "run a kernel");
    std::vector<float> times(events.size() - 1);
    for (size_t i = 0; i < times.size(); i++)
        check(cudaEventElapsedTime(&times[i], events[i].get(), events[i + 1].get()), "read an event");
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
}

__global__ void fill(float *memory, unsigned size) {
    unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
    memory[(blockIdx.z * size + blockIdx.y) * size + x] = texel(x, blockIdx.y, blockIdx.z);
}

Memory make_texels(unsigned size, unsigned layers) {
    Memory memory = allocate(size_t(size) * size * layers);
    fill<<<dim3(size / 256, size, layers), 256>>>(memory.get(), size);
    check(cudaGetLastError(), "launch a kernel");
    return memory;
}

class Workload {
  public:
    Inputs inputs{};

    Workload() {
        inputs.image_memory = image_.get();
        inputs.stack_memory = stack_.get();
        inputs.fraction = 0.25F;

        tp_texture_desc table{};
        table.shape = TP_SHAPE_BUFFER;
        table.width = table_size;
        table.device_data = image_.get();
        inputs.table = add(table);
        inputs.image = add(square(image_size, image_.get()));

        for (size_t layer = 0; layer < stack_layers; layer++) {
            tp_texture_desc one = square(stack_size, stack_.get() + layer * stack_size * stack_size);
            one.gather = true;
            inputs.layers[layer] = add(one);
        }
        tp_texture_desc stack = square(stack_size, stack_.get());
        stack.shape = TP_SHAPE_2D_LAYERED;
        stack.layers = stack_layers;
        inputs.layered = add(stack);
        stack.filter = TP_FILTER_LINEAR;
        inputs.layered_linear = add(stack);
        stack.shape = TP_SHAPE_3D;
        std::swap(stack.layers, stack.depth);
        inputs.volume_linear = add(stack);
    }

  private:
    static tp_texture_desc square(size_t size, const float *data) {
        tp_texture_desc desc{};
        desc.width = desc.height = size;
        desc.data = data;
        return desc;
    }

    tp_handle add(const tp_texture_desc &desc) {
        return textures_.emplace_back(desc).handle();
    }

    Memory image_ = make_texels(image_size, 1), stack_ = make_texels(stack_size, stack_layers);
    std::vector<tp::Texture> textures_;
};

// Checks a prime stride of threads, which meets every lane and row.
void check_sums(const Case &test, const Inputs &inputs, const float *on_device) {
    std::vector<float> sums(threads);
    check(cudaMemcpy(sums.data(), on_device, threads * sizeof(float), cudaMemcpyDeviceToHost),
          "copy the sums");
    for (size_t thread = 0; thread < threads; thread += 1021) {
        float expected = 0;
        for (unsigned read = 0; read < test.reads; read++)
            expected += test.expected(
                test.at(unsigned(thread % grid_width), unsigned(thread / grid_width), read), inputs.fraction);
        if (!(std::fabs(sums[thread] - expected) <= 0.05F))
            throw std::runtime_error(std::string(test.group) + ", " + test.name + ": thread " +
                                     std::to_string(thread) + " summed " + std::to_string(sums[thread]) +
                                     " and the CPU " + std::to_string(expected) +
                                     ", so the timing means nothing.");
    }
}

Row run(const Case &test, const Inputs &inputs, int repeats, const Report &report) {
    Memory sums = allocate(threads);
    check(cudaMemset(sums.get(), 0xff, threads * sizeof(float)), "clear the sums");
    double milliseconds = median_milliseconds(repeats, [&] {
        test.kernel<<<dim3(grid_width / block_width, grid_height / block_height),
                      dim3(block_width, block_height)>>>(inputs, sums.get());
        check(cudaGetLastError(), "launch a kernel");
    });
    check_sums(test, inputs, sums.get());

    Row row{test.group, test.name, milliseconds, double(threads) * test.reads / milliseconds / 1e6,
            0,          nullptr};
    row.limit = test.fetches ? report.texture_rate / test.fetches
                             : report.texture_rate / fetches_per_clock * loads_per_clock / test.loads;
    row.limited_by = test.fetches ? "texture units" : "load units";
    double memory_limit = report.copy_bandwidth / (test.memory_bytes + double(sizeof(float)) / test.reads);
    if (memory_limit < row.limit) {
        row.limit = memory_limit;
        row.limited_by = "memory";
    }
    return row;
}

void describe_device(const Inputs &inputs, int repeats, Report *report) {
    cudaDeviceProp device{};
    int kilohertz = 0;
    check(cudaGetDeviceProperties(&device, 0), "read the device's properties");
    check(cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, 0), "read the device's clock rate");
    snprintf(report->device, sizeof report->device, "%s", device.name);
    report->texture_rate = device.multiProcessorCount * fetches_per_clock * kilohertz / 1e6;

    size_t count = size_t(image_size) * image_size, bytes = count * sizeof(float);
    Memory copy = allocate(count);
    double milliseconds = median_milliseconds(repeats, [&] {
        check(cudaMemcpyAsync(copy.get(), inputs.image_memory, bytes, cudaMemcpyDeviceToDevice),
              "copy memory");
    });
    report->copy_bandwidth = 2 * double(bytes) / milliseconds / 1e6;
}

void measure_or_throw(const char *pattern, int repeats, Report *report) {
    static_assert(std::size(cases) <= MAX_ROWS);
    std::vector<Case> chosen;
    std::string groups;
    for (const Case &test : cases) {
        if (strstr(test.group, pattern)) chosen.push_back(test);
        if (groups.find(test.group) == std::string::npos) groups += std::string("\n  ") + test.group;
    }
    if (chosen.empty())
        throw std::runtime_error("no group's name contains the pattern. The groups are:" + groups);

    tp::check(tp_device_check());
    Workload workload;
    describe_device(workload.inputs, repeats, report);
    for (const Case &test : chosen)
        report->rows[report->count++] = run(test, workload.inputs, repeats, *report);
}

} // namespace

bool measure(const char *pattern, int repeats, Report *report) {
    try {
        measure_or_throw(pattern, repeats, report);
        return true;
    } catch (const std::exception &error) {
        tp_set_last_error(error.what());
        return false;
    }
}
