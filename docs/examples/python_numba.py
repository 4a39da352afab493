"""Samples a layered texture from a numba-cuda kernel, and prints a texel a line."""

import sys
from typing import Any

import numpy as np
import texprobe
from numba import cuda
from texprobe.device import tex2DLayered_float4


@cuda.jit  # type: ignore[untyped-decorator]
def sample(texture: int, x: Any, y: Any, texels: Any) -> None:
    i = cuda.grid(1)
    texel = tex2DLayered_float4(texture, x[i], y[i], i % 8)
    for channel in range(4):
        texels[i, channel] = texel[channel]


def main() -> None:
    pixels = np.arange(8 * 64 * 64 * 4, dtype=np.float32).reshape(8, 64, 64, 4)
    steps = np.arange(256, dtype=np.float32)
    x, y = cuda.to_device(0.23 * steps), cuda.to_device(0.11 * steps)
    texels = cuda.device_array((256, 4), np.float32)
    with texprobe.Texture(pixels, "2d_layered", filter="linear") as texture:
        sample[1, 256](texture.handle, x, y, texels)
    np.savetxt(sys.stdout, texels.copy_to_host(), "%.9g")


if __name__ == "__main__":
    main()
