/* The texture and surface templates for NVRTC, which compiles device code alone. There is no host variable to
 * hold fields: the program asks cuModuleGetTexRef for the reference, and binds it through the driver. */
#ifndef TEXPROBE_LEGACY_NVRTC_H
#define TEXPROBE_LEGACY_NVRTC_H

template <class T, int dim = cudaTextureType1D, enum cudaTextureReadMode mode = cudaReadModeElementType>
struct __device_builtin_texture_type__ texture{};

template <class T, int dim = cudaSurfaceType1D> struct __device_builtin_surface_type__ surface{};

#endif
