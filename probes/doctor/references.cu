/* Shows whether nvcc still has what texprobe/legacy.h stands on. It has, if all of these hold:
 *   1. `nvcc -ptx references.cu` succeeds;
 *   2. the PTX contains ".texref probe_texture" and ".surfref probe_surface";
 *   3. the PTX contains "[probe_texture," and "[probe_surface,": the instructions use the references.
 * A toolkit that has dropped the registration of references gets an error or an undefined symbol only when a
 * program is built, so `nvcc -c` is the stricter check: its object file contains "tp_probe_registered". */

struct textureReference {
    int unused;
};
struct surfaceReference {
    int unused;
};
template <class T, int dim, cudaTextureReadMode mode>
struct __device_builtin_texture_type__ texture : textureReference {};
template <class T, int dim> struct __device_builtin_surface_type__ surface : surfaceReference {};

texture<float, cudaTextureType1D, cudaReadModeElementType> probe_texture;
surface<void, cudaSurfaceType1D> probe_surface;

static __device__ __forceinline__ unsigned long long same(unsigned long long handle) {
    return handle;
}

template <class Reference> __device__ __forceinline__ unsigned long long handle_of(Reference reference) {
    return reinterpret_cast<unsigned long long (*)(Reference)>(same)(reference);
}

__global__ void copy(int x) {
    surf1Dwrite(tex1Dfetch<float>(handle_of(probe_texture), x), handle_of(probe_surface), x);
}

// NOLINTBEGIN(bugprone-reserved-identifier): nvcc's start-up code calls these names.
extern "C" {
void tp_probe_registered(const void *reference);

__attribute__((unused)) static inline void __cudaRegisterTexture(void **, const textureReference *reference,
                                                                 const void **, const char *, int, int, int) {
    tp_probe_registered(reference);
}

__attribute__((unused)) static inline void __cudaRegisterSurface(void **, const surfaceReference *,
                                                                 const void **, const char *, int, int) {}
}
// NOLINTEND(bugprone-reserved-identifier)
