/* References in a program of several files, and across a shared library that has its own CUDA runtime. */
#include "units.h"

#include <dlfcn.h>

static texture<float, 2> image;

static __global__ void read_image(float *out) {
    out[threadIdx.x] = tex2D(image, sample_x(), sample_y());
}
static __global__ void read_per_file(float *out) {
    out[threadIdx.x] = tex1Dfetch(per_file, threadIdx.x);
}
static __global__ void read_shared(float *out) {
    out[threadIdx.x] = tex1Dfetch(Shared<float>::samples, threadIdx.x);
}

static float *call(void (*launch)(float *)) {
    float *out = static_cast<float *>(new_results());
    launch(out);
    return out;
}

static void check_namesakes(const Unit *unit) {
    float *ours = new_buffer(), *theirs = new_buffer();
    OK(cudaBindTexture(0, per_file, ours));
    OK(unit->bind_per_file(theirs));
    CHECK(same(run(read_per_file), twin(ours)));
    CHECK(same(call(unit->read_per_file), twin(theirs)));
}

static void check_pointers_cross(const Unit *unit) {
    cudaArray_t ours = new_plane(), theirs = new_plane();
    OK(unit->bind_smoothly(&image, ours));
    CHECK(same(run(read_image), twin(ours, sampler(0, cudaFilterModeLinear))));
    image.filterMode = cudaFilterModePoint;

    OK(cudaBindTextureToArray(unit->image, theirs, &unit->image->channelDesc));
    CHECK(same(call(unit->read_image), twin(theirs)));
    unit->image->filterMode = cudaFilterModeLinear;
    CHECK(same(call(unit->read_image), twin(theirs, sampler(0, cudaFilterModeLinear))));
}

CASE(each_file_has_its_own_static_reference) {
    check_namesakes(other_unit());
}

CASE(another_file_binds_and_sets_through_a_pointer) {
    check_pointers_cross(other_unit());
}

CASE(static_member_of_a_template_is_bound_in_every_file) {
    float *buffer = new_buffer();
    OK(cudaBindTexture(0, Shared<float>::samples, buffer));
    CHECK(same(run(read_shared), twin(buffer)));
    CHECK(same(call(other_unit()->read_shared), twin(buffer)));
}

#ifdef __CUDACC_RDC__
static __global__ void read_extern(float *out) {
    out[threadIdx.x] = tex1Dfetch(declared_extern, threadIdx.x);
}

CASE(declared_extern_and_defined_in_another_file) {
    float *buffer = new_buffer();
    OK(cudaBindTexture(0, declared_extern, buffer));
    CHECK(same(run(read_extern), twin(buffer)));
}
#endif

CASE(shared_library_is_loaded_used_and_unloaded_twice) {
    for (int round = 0; round < 2; round++) {
        void *library = dlopen("liblegacy_plugin.so", RTLD_NOW | RTLD_LOCAL);
        CHECK(library != NULL);
        if (!library) return;
        const Unit *unit = reinterpret_cast<decltype(&other_unit)>(dlsym(library, "other_unit"))();
        CHECK(unit != other_unit());
        unit->image->filterMode = cudaFilterModePoint;
        check_namesakes(unit);
        check_pointers_cross(unit);
        CHECK(dlclose(library) == 0);
    }
}
