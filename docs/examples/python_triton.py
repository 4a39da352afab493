"""Samples a layered texture from a Triton kernel, and prints a texel a line."""

import sys

import numpy as np
import texprobe
import triton
import triton.language as tl
from texprobe.triton import tex2DLayered_float4


@triton.jit  # type: ignore[untyped-decorator]
def sample(
    texture: int, x: tl.tensor, y: tl.tensor, texels: tl.tensor, count: int, BLOCK: tl.constexpr
) -> None:
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = i < count
    texel = tex2DLayered_float4(texture, tl.load(x + i, inside), tl.load(y + i, inside), i % 8, mask=inside)
    for channel in tl.static_range(4):
        tl.store(texels + 4 * i + channel, texel[channel], inside)


def main() -> None:
    import torch

    pixels = np.arange(8 * 64 * 64 * 4, dtype=np.float32).reshape(8, 64, 64, 4)
    steps = torch.arange(256, dtype=torch.float32, device="cuda")
    texels = torch.empty((256, 4), device="cuda")
    with texprobe.Texture(pixels, "2d_layered", filter="linear") as texture:
        sample[(2,)](texture.handle, 0.23 * steps, 0.11 * steps, texels, len(steps), BLOCK=128)
    np.savetxt(sys.stdout, texels.cpu().numpy(), "%.9g")


if __name__ == "__main__":
    main()
