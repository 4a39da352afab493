"""Samples a layered texture from a CuPy kernel, and prints a texel a line."""

import sys

import cupy
import numpy as np
import texprobe

SOURCE = """
#include <texprobe/device/layered.h>

extern "C" __global__ void sample(tp_handle texture, const float *x, const float *y, float4 *texels) {
    int i = threadIdx.x;
    texels[i] = tp_tex2DLayered_float4(texture, x[i], y[i], i % 8);
}
"""

sample = cupy.RawKernel(SOURCE, "sample", options=(f"-I{texprobe.get_include()}",))
pixels = cupy.arange(8 * 64 * 64 * 4, dtype=np.float32).reshape(8, 64, 64, 4)
steps = cupy.arange(256, dtype=np.float32)
texels = cupy.empty((256, 4), np.float32)
with texprobe.Texture(pixels, "2d_layered", filter="linear") as texture:
    sample((1,), (256,), (texture.handle, 0.23 * steps, 0.11 * steps, texels))
np.savetxt(sys.stdout, texels.get(), "%.9g")
