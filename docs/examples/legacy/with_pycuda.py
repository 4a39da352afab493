"""A texture reference in a PyCUDA module: samples between the texels 10 and 20."""

# mypy: disable-error-code="import-not-found"
import numpy as np
import pycuda.autoinit  # noqa: F401
import pycuda.driver as cuda
import texprobe
from pycuda.compiler import SourceModule

SOURCE = """
#include <texprobe/legacy.h>
texture<float, cudaTextureType2D> wind;
__global__ void probe(float *out) { out[threadIdx.x] = tex2D(wind, 0.5f + 0.25f * threadIdx.x, 0.5f); }
"""

module = SourceModule(SOURCE, include_dirs=[texprobe.get_include()])
wind = module.get_texref("wind")
cuda.matrix_to_texref(np.array([[10, 20]], dtype=np.float32), wind, order="C")
wind.set_filter_mode(cuda.filter_mode.LINEAR)

samples = np.zeros(4, dtype=np.float32)
module.get_function("probe")(cuda.Out(samples), block=(4, 1, 1), texrefs=[wind])
print(*samples)
