/* Binds, fields and launches, in the orders and from the places that old code does. */
#include "harness.h"

#include <cuda.h>
#include <dlfcn.h>
#include <thread>

texture<float> line, other_line;
texture<float, 2> image;

__global__ void read_line(float *out) {
    out[threadIdx.x] = tex1Dfetch(line, threadIdx.x);
}
__global__ void read_other_line(float *out) {
    out[threadIdx.x] = tex1Dfetch(other_line, threadIdx.x);
}
__global__ void read_line_from(float *out, int first) {
    out[threadIdx.x] = tex1Dfetch(line, first + threadIdx.x);
}
__global__ void read_line_late(float *out, long long cycles) {
    int first = 0;
    for (long long start = clock64(); clock64() - start < cycles;) first = clock64() < start;
    out[threadIdx.x] = tex1Dfetch(line, first + threadIdx.x);
}
__global__ void read_image(float *out) {
    out[threadIdx.x] = tex2D(image, sample_x(), sample_y());
}

static float *results() {
    return static_cast<float *>(new_results());
}

static void configure(int normalized, cudaTextureFilterMode filter, cudaTextureAddressMode address) {
    image.normalized = normalized;
    image.filterMode = filter;
    image.addressMode[0] = image.addressMode[1] = address;
}

static cudaArray_t bind_fresh_image() {
    cudaArray_t plane = new_plane();
    configure(0, cudaFilterModePoint, cudaAddressModeClamp);
    OK(cudaBindTextureToArray(image, plane));
    return plane;
}

/* The programs link without libcuda, so that they start on a machine without it. */
#define DRIVER(name) reinterpret_cast<decltype(&(name))>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), #name))

CASE(every_overload_binds_linear_memory) {
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    const size_t count = 100, bytes = count * sizeof(float);
    for (int overload = 0; overload < 6; overload++) {
        float *buffer = new_buffer();
        switch (overload) {
        case 0: OK(cudaBindTexture(NULL, line, buffer)); break;
        case 1: OK(cudaBindTexture(NULL, line, buffer, bytes)); break;
        case 2: OK(cudaBindTexture(NULL, line, buffer, format)); break;
        case 3: OK(cudaBindTexture(NULL, line, buffer, format, bytes)); break;
        case 4: OK(cudaBindTexture(NULL, &line, buffer, &format)); break;
        default: OK(cudaBindTexture(NULL, &line, buffer, &format, bytes));
        }
        CHECK(same(run(read_line), twin(buffer, overload % 2 ? count : size_t(BUFFER_FLOATS))));
    }
}

CASE(every_overload_binds_pitched_memory) {
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    const size_t width = 13, height = 11, pitch = 128;
    configure(0, cudaFilterModeLinear, cudaAddressModeClamp);
    for (int overload = 0; overload < 3; overload++) {
        float *buffer = new_buffer();
        if (overload == 0) OK(cudaBindTexture2D(NULL, image, buffer, width, height, pitch));
        if (overload == 1) OK(cudaBindTexture2D(NULL, image, buffer, format, width, height, pitch));
        if (overload == 2) OK(cudaBindTexture2D(NULL, &image, buffer, &format, width, height, pitch));
        cudaResourceDesc memory = {};
        memory.resType = cudaResourceTypePitch2D;
        memory.res.pitch2D = {buffer, format, width, height, pitch};
        CHECK(same(run(read_image), twin(memory, sampler(0, cudaFilterModeLinear))));
    }
}

CASE(every_overload_binds_arrays_and_mipmaps) {
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    configure(1, cudaFilterModePoint, cudaAddressModeWrap);
    const cudaTextureDesc settings = sampler(1, cudaFilterModePoint, cudaAddressModeWrap);
    for (int overload = 0; overload < 3; overload++) {
        cudaArray_t plane = new_plane();
        if (overload == 0) OK(cudaBindTextureToArray(image, plane));
        if (overload == 1) OK(cudaBindTextureToArray(image, plane, format));
        if (overload == 2) OK(cudaBindTextureToArray(&image, plane, &format));
        CHECK(same(run(read_image), twin(plane, settings)));

        cudaMipmappedArray_t mipmap = new_mipmap(format, make_cudaExtent(SIDE, SIDE, 0), 0);
        if (overload == 0) OK(cudaBindTextureToMipmappedArray(image, mipmap));
        if (overload == 1) OK(cudaBindTextureToMipmappedArray(image, mipmap, format));
        if (overload == 2) OK(cudaBindTextureToMipmappedArray(&image, mipmap, &format));
        CHECK(same(run(read_image), twin(resource(mipmap), settings)));
    }
}

CASE(default_size_is_the_rest_of_the_allocation) {
    const int rest = 128;
    float *tail = new_buffer() + BUFFER_FLOATS - rest;
    new_buffer(); /* so that something lies behind it */
    OK(cudaBindTexture(0, line, tail));
    CHECK(same(run(read_line), twin(tail, rest)));
}

CASE(shifted_pointer_gives_its_offset) {
    float *buffer = new_buffer(), *out = results(), *moved = results();
    size_t offset = 0, queried = 0;
    OK(cudaBindTexture(&offset, line, buffer + 3, SAMPLES * sizeof(float)));
    OK(cudaGetTextureAlignmentOffset(&queried, line));
    CHECK(offset == 3 * sizeof(float) && queried == offset);
    read_line_from<<<1, SAMPLES>>>(out, offset / sizeof(float));
    OK(cudaMemcpy(moved, buffer + 3, SAMPLES * sizeof(float), cudaMemcpyDeviceToDevice));
    CHECK(same(out, twin(moved, SAMPLES)));
}

static void bind_smoothly(textureReference &reference, cudaArray_t plane) {
    OK(cudaBindTextureToArray(&reference, plane, &reference.channelDesc));
    reference.filterMode = cudaFilterModeLinear;
}

CASE(bound_through_a_plain_reference) {
    bind_fresh_image();
    cudaArray_t plane = new_plane();
    const textureReference *found = NULL;
    OK(cudaGetTextureReference(&found, &image));
    bind_smoothly(*const_cast<textureReference *>(found), plane);
    CHECK(same(run(read_image), twin(plane, sampler(0, cudaFilterModeLinear))));
}

CASE(fields_set_after_the_bind_and_before_each_launch) {
    cudaArray_t plane = bind_fresh_image();
    cudaTextureDesc settings = sampler();
    float *out[5], *expected[5];
    for (int step = 0; step < 5; step++) {
        if (step == 1) image.filterMode = settings.filterMode = cudaFilterModeLinear;
        if (step == 2) image.addressMode[1] = settings.addressMode[1] = cudaAddressModeBorder;
        if (step == 3) {
            image.addressMode[0] = image.addressMode[1] = cudaAddressModeWrap;
            image.normalized ^= 1;
            settings = sampler(1, cudaFilterModeLinear, cudaAddressModeWrap);
        }
        if (step == 4) {
            image.filterMode =
                image.filterMode == cudaFilterModePoint ? image.filterMode : cudaFilterModePoint;
            settings.filterMode = cudaFilterModePoint;
        }
        out[step] = run(read_image);
        expected[step] = twin(plane, settings);
    }
    for (int step = 0; step < 5; step++) CHECK(same(out[step], expected[step]));
    for (int step = 1; step < 5; step++) CHECK(!same(out[step], out[step - 1]));
}

CASE(whole_struct_assigned_after_the_bind) {
    cudaArray_t plane = bind_fresh_image();
    textureReference saved = image;
    saved.filterMode = cudaFilterModeLinear;
    CHECK(same(run(read_image), twin(plane)));
    static_cast<textureReference &>(image) = saved;
    CHECK(same(run(read_image), twin(plane, sampler(0, cudaFilterModeLinear))));
}

template <class Launch> static void check_launch_sees_field(Launch launch) {
    cudaArray_t plane = bind_fresh_image();
    CHECK(same(run(read_image), twin(plane)));
    float *out = results();
    void *arguments[] = {static_cast<void *>(&out)};
    image.filterMode = cudaFilterModeLinear;
    OK(launch(reinterpret_cast<const void *>(read_image), arguments));
    CHECK(same(out, twin(plane, sampler(0, cudaFilterModeLinear))));
}

CASE(field_reaches_cudaLaunchKernel_and_its_kin) {
    check_launch_sees_field([](const void *kernel, void **arguments) {
        return cudaLaunchKernel(kernel, 1, SAMPLES, arguments, 0, 0);
    });
    check_launch_sees_field([](const void *kernel, void **arguments) {
        return cudaLaunchCooperativeKernel(kernel, 1, SAMPLES, arguments, 0, 0);
    });
    check_launch_sees_field([](const void *kernel, void **arguments) {
        cudaLaunchConfig_t launch = {};
        launch.gridDim = 1;
        launch.blockDim = SAMPLES;
        return cudaLaunchKernelExC(&launch, kernel, arguments);
    });
}

#ifdef TP_LEGACY /* CUDA 11 applied fields only in its own launches */
CASE(field_reaches_a_launch_by_the_driver) {
    check_launch_sees_field([](const void *kernel, void **arguments) {
        cudaFunction_t function = NULL;
        OK(cudaGetFuncBySymbol(&function, kernel));
        return cudaError_t(
            DRIVER(cuLaunchKernel)(function, 1, 1, 1, SAMPLES, 1, 1, 0, NULL, arguments, NULL));
    });
}
#endif

CASE(rebinding_between_launches_on_several_streams) {
    enum { LAUNCHES = 12, STREAMS = 3 };
    cudaStream_t streams[STREAMS];
    float *buffers[LAUNCHES], *out[LAUNCHES];
    for (cudaStream_t &stream : streams) OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    for (float *&buffer : buffers) buffer = new_buffer();
    for (float *&result : out) result = results();
    /* Each kernel fetches only after the host has moved on to later binds. */
    for (int launch = 0; launch < LAUNCHES; launch++) {
        OK(cudaBindTexture(0, line, buffers[launch]));
        read_line_late<<<1, SAMPLES, 0, streams[launch % STREAMS]>>>(out[launch], 2000000);
    }
    OK(cudaUnbindTexture(line));
    for (int launch = 0; launch < LAUNCHES; launch++) CHECK(same(out[launch], twin(buffers[launch])));
    for (cudaStream_t stream : streams) OK(cudaStreamDestroy(stream));
}

CASE(same_address_bound_again_after_it_was_freed) {
    for (int round = 0; round < 4; round++) {
        float *buffer = new_buffer();
        cudaArray_t plane = new_array(image.channelDesc, make_cudaExtent(SIDE >> (round / 2), SIDE, 0), 0);
        configure(0, cudaFilterModePoint, cudaAddressModeClamp);
        for (size_t floats : {100, 100, 200, 100}) {
            OK(cudaBindTexture(0, line, buffer, floats * sizeof(float)));
            OK(cudaBindTextureToArray(image, plane));
            CHECK(same(run(read_line), twin(buffer, floats)));
            CHECK(same(run(read_image), twin(plane)));
        }
        OK(cudaFree(buffer));
        OK(cudaFreeArray(plane));
    }
}

CASE(host_threads_bind_at_once) {
    auto work = [](texture<float> *reference, Reader *reader) {
        size_t offset = 0;
        OK(cudaUnbindTexture(*reference)); /* this thread's first CUDA call */
        for (int round = 0; round < 20; round++) {
            float *buffer = new_buffer();
            for (int again = 0; again < 50; again++) OK(cudaBindTexture(&offset, *reference, buffer));
            CHECK(same(run(reader), twin(buffer)));
        }
    };
    std::thread first(work, &line, read_line), second(work, &other_line, read_other_line);
    first.join();
    second.join();
}

CASE(field_set_by_a_thread_that_never_calls_cuda) {
    cudaArray_t plane = bind_fresh_image();
    std::thread([] { image.filterMode = cudaFilterModeLinear; }).join();
    CHECK(same(run(read_image), twin(plane, sampler(0, cudaFilterModeLinear))));
}

/* A device is a context to the runtime, so on a machine with one GPU a second context stands in for one. */
CASE(binds_are_kept_per_device) {
    int devices = 0;
    CUcontext contexts[2];
    OK(cudaGetDeviceCount(&devices));
    cudaArray_t planes[2] = {bind_fresh_image(), NULL};
    CHECK(DRIVER(cuCtxGetCurrent)(&contexts[0]) == CUDA_SUCCESS);
    if (devices > 1) {
        OK(cudaSetDevice(1));
        OK(cudaFree(NULL));
        CHECK(DRIVER(cuCtxGetCurrent)(&contexts[1]) == CUDA_SUCCESS);
    } else {
        void *create = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuCtxCreate_v2");
        CHECK(reinterpret_cast<CUresult (*)(CUcontext *, unsigned, CUdevice)>(create)(&contexts[1], 0, 0) ==
              0);
    }
    planes[1] = bind_fresh_image();
    image.filterMode = cudaFilterModeLinear;
    for (int device = 1; device >= 0; device--) {
        CHECK(DRIVER(cuCtxSetCurrent)(contexts[device]) == CUDA_SUCCESS);
        CHECK(same(run(read_image), twin(planes[device], sampler(0, cudaFilterModeLinear))));
    }
}

CASE(bound_again_after_a_device_reset) {
    for (int round = 0; round < 2; round++) {
        bind_fresh_image();
        image.filterMode = cudaFilterModeLinear;
        OK(cudaDeviceReset());
        if (round == 1) OK(cudaFree(NULL));
        image.addressMode[0] = image.addressMode[1] = cudaAddressModeBorder;
        cudaArray_t plane = new_plane();
        OK(cudaBindTextureToArray(image, plane));
        CHECK(same(run(read_image), twin(plane, sampler(0, cudaFilterModeLinear, cudaAddressModeBorder))));
    }
}

#if CUDART_VERSION >= 13000 /* CUDA 12 has its own, and warns of them */
CASE(cudaThread_calls) {
    size_t stack = 0;
    cudaFuncCache cache = cudaFuncCachePreferNone;
    OK(cudaThreadSetLimit(cudaLimitStackSize, 2048));
    OK(cudaThreadGetLimit(&stack, cudaLimitStackSize));
    OK(cudaThreadSetCacheConfig(cudaFuncCachePreferL1));
    OK(cudaThreadGetCacheConfig(&cache));
    CHECK(stack == 2048 && cache == cudaFuncCachePreferL1);

    OK(cudaBindTexture(0, line, new_buffer()));
    read_line_late<<<1, SAMPLES>>>(results(), 20000000);
    OK(cudaThreadSynchronize());
    OK(cudaStreamQuery(0));
    OK(cudaThreadExit());
    OK(cudaDeviceGetLimit(&stack, cudaLimitStackSize));
    CHECK(stack != 2048);
}
#endif
