#include "jobs/doctor/removals.h"

#include <stdlib.h>

#define BY_LAUNCHER(id, since, form, names, ...)                                                             \
    {id, names, since, REMEDY_LAUNCHER, form, .advice = __VA_ARGS__}
#define BY_EDIT(id, since, form, names, ...) {id, names, since, REMEDY_EDIT, form, .advice = __VA_ARGS__}
#define NOTE(id, since, form, names, ...) {id, names, since, REMEDY_NOTE, form, .advice = __VA_ARGS__}

#define WITHOUT_EDGE_DATA "Pass NULL for the edge data, before the count."
#define ONLY_IN_CPP "A C file needs an edit: pass a cudaMemLocation for the device."

const Removal removals[] = {
    BY_LAUNCHER("reference", 12, FORM_TEMPLATE, "texture surface",
                "These are texture and surface references; new code passes a cudaTextureObject_t."),
    BY_LAUNCHER("reference-call", 12, FORM_NAME,
                "textureReference surfaceReference cudaBindTexture cudaBindTexture2D cudaBindTextureToArray "
                "cudaBindTextureToMipmappedArray cudaBindSurfaceToArray cudaUnbindTexture "
                "cudaGetTextureAlignmentOffset cudaGetTextureReference cudaGetSurfaceReference",
                "These work on texture and surface references; new code passes a cudaTextureObject_t."),
    BY_LAUNCHER("math", 12, FORM_DEVICE_CALL,
                "saturate mul24 umul24 mulhi mul64hi float_as_int int_as_float float_as_uint uint_as_float "
                "float2int float2uint int2float uint2float",
                "New code calls the intrinsic, such as __saturatef, __mulhi or __float2int_rz."),
    BY_LAUNCHER(
        "warp", 13, FORM_DEVICE_CALL, "__shfl __shfl_up __shfl_down __shfl_xor __any __all __ballot",
        "They then work on the threads that happen to run together, which since Volta may be fewer after "
        "a branch; the _sync calls take a mask."),
    BY_LAUNCHER("device-property", 13, FORM_MEMBER,
                "clockRate memoryClockRate computeMode deviceOverlap kernelExecTimeoutEnabled "
                "maxTexture1DLinear singleToDoublePrecisionPerfRatio cooperativeMultiDeviceLaunch",
                "These are fields of cudaDeviceProp; new code asks cudaDeviceGetAttribute.",
                .needs = NEEDS_PROPERTIES),
    BY_LAUNCHER("thread-call", 13, FORM_NAME,
                "cudaThreadSynchronize cudaThreadExit cudaThreadSetLimit cudaThreadGetLimit "
                "cudaThreadSetCacheConfig cudaThreadGetCacheConfig",
                "New code calls cudaDeviceSynchronize, cudaDeviceReset and so on."),
    BY_LAUNCHER("set-double", 13, FORM_NAME, "cudaSetDoubleForDevice cudaSetDoubleForHost",
                "They did nothing."),
    BY_LAUNCHER("context", 13, FORM_ARGUMENTS, "cuCtxCreate",
                "This is the form with three arguments; new code passes NULL as a second.", 3, 3),
    BY_LAUNCHER("prefetch", 13, FORM_ARGUMENTS, "cudaMemPrefetchAsync", ONLY_IN_CPP, 3, 4),
    NOTE("advise", 13, FORM_ARGUMENTS, "cudaMemAdvise",
         "If the last argument is a device's number, texprobe-legacy handles it. " ONLY_IN_CPP, 4, 4),
    BY_LAUNCHER("symbol-to", 5, FORM_STRING, "cudaMemcpyToSymbol cudaMemcpyToSymbolAsync",
                "A string names the variable, which compiles and then fails; new code drops the quotes.", 1,
                1),
    BY_LAUNCHER("symbol-from", 5, FORM_STRING,
                "cudaMemcpyFromSymbol cudaMemcpyFromSymbolAsync cudaGetSymbolAddress cudaGetSymbolSize",
                "A string names the variable, which compiles and then fails; new code drops the quotes.", 2,
                2),
    BY_LAUNCHER("cufft-result", 13, FORM_NAME,
                "CUFFT_INCOMPLETE_PARAMETER_LIST CUFFT_PARSE_ERROR CUFFT_LICENSE_ERROR",
                "cuFFT no longer returns them."),
    BY_LAUNCHER("thrust-base", 13, FORM_QUALIFIED, "thrust::unary_function thrust::binary_function",
                "A functor no longer needs a base."),
    BY_LAUNCHER("texture-header", 13, FORM_HEADER,
                "texture_fetch_functions.h surface_functions.h cuda_texture_types.h cuda_surface_types.h",
                "nvcc needs no such #include."),
    BY_LAUNCHER("early-header", 8, FORM_HEADER,
                "sm_11_atomic_functions.h sm_12_atomic_functions.h sm_13_double_functions.h",
                "nvcc needs no such #include."),
    BY_LAUNCHER("nvtx-header", 13, FORM_HEADER, "nvToolsExt.h nvToolsExtCuda.h nvToolsExtCudaRt.h",
                "New code includes it from nvtx3/."),
    BY_LAUNCHER("nvtx-library", 13, FORM_FLAG, "-lnvToolsExt", "NVTX 3 needs no library."),
    BY_LAUNCHER("no-abi", 12, FORM_FLAG, "-abi=no", "ptxas refuses it."),
    BY_LAUNCHER("architecture", 0, FORM_OTHER, "", "This toolkit cannot compile for these GPUs."),

    BY_EDIT("reference-by-name", 5, FORM_STRING, "cudaGetTextureReference cudaGetSurfaceReference",
            "A string names the reference, which compiles and then fails. Pass its address instead.", 2, 2),
    BY_EDIT("kernel-by-name", 5, FORM_STRING, "cudaFuncSetCacheConfig cudaFuncSetSharedMemConfig",
            "A string names the kernel, which compiles and then fails. Drop the quotes.", 1, 1),
    BY_EDIT("attributes-by-name", 5, FORM_STRING, "cudaFuncGetAttributes",
            "A string names the kernel, which compiles and then fails. Drop the quotes.", 2, 2),
    BY_EDIT("launch-by-steps", 10, FORM_NAME, "cudaConfigureCall cudaSetupArgument cudaLaunch",
            "Launch with <<<>>> or cudaLaunchKernel."),
    BY_EDIT("multi-device", 13, FORM_NAME,
            "cudaLaunchCooperativeKernelMultiDevice cudaLaunchParams cudaDevAttrCooperativeMultiDeviceLaunch "
            "this_multi_grid multi_grid_group",
            "Make one cooperative launch for each device."),
    BY_EDIT("own-overload", 0, FORM_OWN_DOUBLE, "atomicAdd __shfl __shfl_up __shfl_down __shfl_xor",
            "The toolkit now defines this for double too. Delete the project's definition."),
    BY_EDIT(
        "warp-ptx", 13, FORM_OTHER, "",
        "From sm_70 on, ptxas refuses these without .sync. Write shfl.sync or vote.sync, with a mask such "
        "as 0xffffffff as the last operand. If it is an old copy of CUB, use the toolkit's."),
    BY_EDIT("dont-care", 12, FORM_NAME, "cudaDevicePropDontCare", "Zero the struct, and set what matters."),
    BY_EDIT("profiler", 12, FORM_NAME, "cudaProfilerInitialize cudaOutputMode_t cudaKeyValuePair cudaCSV",
            "Delete the call; Nsight takes its settings on the command line."),
    BY_EDIT("compiler-version", 9, FORM_NAME, "__CUDACC_VER__", "Use __CUDACC_VER_MAJOR__ and its kin."),
    BY_EDIT("jit-target", 12, FORM_NAME,
            "CU_TARGET_COMPUTE_10 CU_TARGET_COMPUTE_11 CU_TARGET_COMPUTE_12 CU_TARGET_COMPUTE_13 "
            "CU_TARGET_COMPUTE_20 CU_TARGET_COMPUTE_21",
            "Use CU_JIT_TARGET_FROM_CUCONTEXT."),
    BY_EDIT("driver-prefetch", 13, FORM_ARGUMENTS, "cuMemPrefetchAsync",
            "Pass a CUmemLocation for the device, then flags of 0.", 4, 4),
    BY_EDIT("graph-edges", 13, FORM_ARGUMENTS,
            "cudaGraphGetEdges cudaGraphAddDependencies cudaGraphRemoveDependencies cuGraphGetEdges "
            "cuGraphAddDependencies cuGraphRemoveDependencies",
            WITHOUT_EDGE_DATA, 4, 4),
    BY_EDIT("node-edges", 13, FORM_ARGUMENTS,
            "cudaGraphNodeGetDependencies cudaGraphNodeGetDependentNodes cuGraphNodeGetDependencies "
            "cuGraphNodeGetDependentNodes",
            WITHOUT_EDGE_DATA, 3, 3),
    BY_EDIT("graph-instantiate", 12, FORM_ARGUMENTS, "cuGraphInstantiate",
            "Pass flags of 0 in place of the last three arguments.", 5, 5),
    BY_EDIT("graph-update", 12, FORM_ARGUMENTS, "cuGraphExecUpdate",
            "Pass one result-info struct in place of the last two arguments.", 4, 4),
    BY_EDIT(
        "cufft-compatibility", 9, FORM_NAME, "cufftSetCompatibilityMode CUFFT_COMPATIBILITY_NATIVE",
        "Delete the call. cuFFT pads as FFTW does, so check the layout of real transforms done in place."),
    BY_EDIT("cusparse", 11, FORM_NAME,
            "cusparseScsrmv cusparseDcsrmv cusparseCcsrmv cusparseZcsrmv cusparseScsrmm cusparseDcsrmm "
            "cusparseScsrgemm cusparseDcsrgemm cusparseScsr2csc cusparseDcsr2csc cusparseCreateHybMat "
            "cusparseSolveAnalysisInfo_t",
            "Move to cuSPARSE's generic calls, such as cusparseSpMV, cusparseSpMM and cusparseSpSV."),
    BY_EDIT(
        "library-name", 0, FORM_OTHER, "",
        "Neither this toolkit nor the tree declares these. Unless an #if leaves them out, move to the calls "
        "that replaced them, which the library's release notes name."),
    BY_EDIT("npp-library", 9, FORM_FLAG, "-lnpp -lnppi",
            "NPP is now many libraries. Link -lnppc and those that the program calls, such as -lnppist."),
    BY_EDIT("device-blas", 10, FORM_FLAG, "-lcublas_device",
            "Kernels can no longer call cuBLAS. Drop the flag, and move any such call to the host."),
    BY_EDIT("thrust-identity", 13, FORM_QUALIFIED, "thrust::identity",
            "Use cuda::std::identity, without <T>."),
    BY_EDIT("cub-operator", 13, FORM_QUALIFIED, "cub::Sum cub::Max cub::Min cub::Equality",
            "Use cuda::std::plus<>, cuda::maximum<>, cuda::minimum<> or cuda::std::equal_to<>."),
    BY_EDIT("cub-iterator", 13, FORM_QUALIFIED,
            "cub::TransformInputIterator cub::CountingInputIterator cub::ConstantInputIterator",
            "Use Thrust's transform_iterator, counting_iterator or constant_iterator."),
    BY_EDIT("cub-reference", 12, FORM_QUALIFIED, "cub::TexRefInputIterator", "Use cub::TexObjInputIterator."),
    BY_EDIT("sdk-header", 5, FORM_HEADER,
            "cutil.h cutil_inline.h cutil_math.h cutil_gl_inline.h cutil_gl_error.h shrUtils.h",
            "It came with the GPU Computing SDK. Get that, or move to the samples' helper_cuda.h and "
            "helper_math.h."),
    BY_EDIT("sdk-library", 5, FORM_FLAG, "-lcutil -lcutil_x86_64 -lshrutil_x86_64",
            "It came with the GPU Computing SDK. Get that, or drop it along with cutil.h."),
    BY_EDIT("version-error", 0, FORM_OTHER, "",
            "The project refuses this version of CUDA. Delete the check."),
    BY_EDIT("version-guard", 12, FORM_OTHER, "",
            "This condition leaves references out, with nothing in their place. Add || defined(TP_LEGACY)."),
    BY_EDIT("old-object", 12, FORM_OTHER, "",
            "An older nvcc built this file, with references. Delete it and build it again from its source."),
    BY_EDIT("unreadable", 0, FORM_OTHER, "", "It could not be read, so it was not checked."),

    NOTE("thrust-dialect", 13, FORM_FLAG, "-std=c++11 -std=c++14 -std=c++0x",
         "Thrust and CUB need C++17. If this flag reaches a file that includes them, make it -std=c++17.",
         .needs = NEEDS_THRUST),
    NOTE("build-guard", 12, FORM_OTHER, "",
         "The build tests for CUDA 12, and may turn off what uses references. Turn that on again.",
         .needs = NEEDS_REFERENCES),
    NOTE("dry-run", 12, FORM_FLAG, "-dryrun",
         "If the build takes its libraries from what this prints, check that it still finds the runtime: "
         "they now come before -o. If not, give the build -lcudart yourself."),
    NOTE("warp-in-step", 13, FORM_OTHER, "",
         "If threads of a warp pass values through shared memory here, put __syncwarp() between each write "
         "and read, and look for more such code nearby. Since Volta they need not run in step, and ptxas "
         "moves a read above another thread's write. The results are silently wrong."),
    NOTE("throw-list", 11, FORM_THROW_LIST, "throw",
         "C++17, the default of today's nvcc and gcc, refuses a list of exceptions. Delete it, or pass "
         "-std=c++14."),
    NOTE("not-text", 0, FORM_OTHER, "",
         "It is binary or UTF-16, so it was not checked. If the build compiles it, save it as UTF-8."),
    NOTE(
        "half-bits", 9, FORM_DEVICE_CALL, "__float2half_rn __half2float",
        "These no longer hold a half in an unsigned short, and with cuda_fp16.h such code is silently wrong. "
        "Include it, and convert with __half_as_ushort and __ushort_as_half."),
    NOTE("emulation", 4, FORM_FLAG, "-deviceemu", "nvcc refuses it, so leave the option that sets it off."),
};
const size_t removal_count = COUNT(removals);

const Removal *removal_with_id(const char *id) {
    for (size_t index = 0; index < removal_count; index++)
        if (equal(removals[index].id, id)) return &removals[index];
    abort();
}

const char *removal_describe(Arena *arena, const Removal *removal) {
    bool is_gone = removal->since && removal->form != FORM_OTHER && removal->remedy != REMEDY_NOTE;
    return format(arena, "%s%s%s", is_gone ? format(arena, "Removed in CUDA %d. ", removal->since) : "",
                  removal->remedy == REMEDY_LAUNCHER ? "texprobe-legacy handles it. " : "", removal->advice);
}

const char *explain_removed_name(Arena *arena, const char *name) {
    for (const Removal *removal = removals; removal < removals + removal_count; removal++) {
        if (removal->form == FORM_ARGUMENTS || removal->form == FORM_STRING ||
            removal->form == FORM_THROW_LIST || removal->form == FORM_OWN_DOUBLE)
            continue; /* the name remains */
        if (!strings_contain(split(arena, removal->names, " "), name)) continue;
        return format(arena, "%s: %s%s", name, removal_describe(arena, removal),
                      removal->remedy == REMEDY_LAUNCHER
                          ? " Build as in `texprobe-legacy make`, or link texprobe::legacy, which brings "
                            "texprobe/legacy.h (see docs/legacy.md)."
                          : "");
    }
    return NULL;
}
