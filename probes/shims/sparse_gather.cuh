// The toolkit's sparse gather passes (component, residency) to clang's handler, and clang's header takes
// (residency, component). This overload swaps them. It exists only for an operation that clang can run in the
// swapped order, so it steps aside once clang agrees with the toolkit.
//
// A wrapper that passes through a function named texprobe_shim_NAME has "shim": "NAME" in the catalog.
#pragma once

#if defined(__CLANG_CUDA_TEXTURE_INTRINSICS_H__) && __cplusplus >= 201103L
// NOLINTBEGIN(bugprone-reserved-identifier): the names are clang's
namespace {
namespace __cuda_tex {

template <class Operation, class Element>
__device__ void texprobe_shim_sparse_gather(Element *result, cudaTextureObject_t texture, float x, float y,
                                            unsigned char *resident, int component) {
    __tex_fetch_impl<Operation>(__texture_op_tag{}, result, texture, x, y, resident, component);
}

template <class Operation, class Element>
__device__ auto __tex_fetch_impl(__texture_op_tag, Element *result, cudaTextureObject_t texture, float x,
                                 float y, int component, unsigned char *resident)
    -> decltype(void(__tex_fetch_v4<Operation>::template __run<int4>(texture, x, y, resident, component))) {
    texprobe_shim_sparse_gather<Operation>(result, texture, x, y, resident, component);
}

} // namespace __cuda_tex
} // namespace
// NOLINTEND(bugprone-reserved-identifier)
#endif
