"""Triton's writes, masks and handles, on a GPU."""

import numpy as np
import pytest
import texprobe
from triton_kernels import device, tl, triton

torch = pytest.importorskip("torch")
if not torch.cuda.is_available():
    pytest.skip("there is no GPU", allow_module_level=True)

WARPS = [1, 4, 32]
# torch.compile follows a kernel's plain names, and not a module's attributes.
linear2D_float, tex2D_float, surf2DAdd_int = device.linear2D_float, device.tex2D_float, device.surf2DAdd_int


def counters(height, width):
    return texprobe.Texture(np.zeros((height, width), np.int32), writable=True)


@triton.jit
def add_tile(surface, width, ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    x, y = tl.arange(0, COLUMNS)[None, :], tl.arange(0, ROWS)[:, None]
    for _ in range(3):
        device.surf2DAdd_int(1, surface, 4 * x, y, mask=x < width)


@pytest.mark.parametrize("warps", WARPS)
@pytest.mark.parametrize(("rows", "columns"), [(1, 1), (2, 8), (32, 32), (128, 128)])
def test_a_reduction_happens_once_for_each_element_in_the_mask(warps, rows, columns):
    if rows * columns > 1024 * warps:
        columns //= 16
    width = max(columns - 3, 1)
    with counters(rows, columns) as texture:
        add_tile[(5,)](texture.surface, width, rows, columns, num_warps=warps)
        assert (texture.download() == np.where(np.arange(columns) < width, 15, 0)).all()


@triton.jit
def add_sums(surface, values, SIZE: tl.constexpr):
    i = tl.arange(0, SIZE)
    tile = tl.load(values + i[:, None] * SIZE + i[None, :])
    device.surf2DAdd_int(tl.sum(tile, 1), surface, 4 * i, 0)
    device.surf2DAdd_int(tl.sum(tile, 0), surface, 4 * i, 1)
    device.surf2DAdd_int(tl.sum(tile), surface, 0, 2)
    device.surf2DAdd_int(tile, surface, 4, 2)
    product = tl.dot(tile.to(tl.float16), tile.to(tl.float16))
    device.surf2DAdd_int(tl.max(product, 1).to(tl.int32), surface, 4 * i, 3)


@pytest.mark.parametrize("warps", [1, 4, 8])
def test_a_value_that_many_threads_hold_is_added_once(warps):
    values = np.random.default_rng(1).integers(0, 5, (64, 64), np.int32)
    with counters(4, 64) as texture:
        add_sums[(1,)](texture.surface, torch.from_numpy(values).cuda(), 64, num_warps=warps)
        totals = [values.sum()] * 2 + [0] * 62
        assert (texture.download() == [values.sum(1), values.sum(0), totals, (values @ values).max(1)]).all()


@triton.jit
def count_up(surface, rounds):
    x = 4 * tl.arange(0, 8)
    for _ in range(rounds):
        device.surf2Dwrite_int(device.surf2Dread_int(surface, x, 0) + 1, surface, x, 0)


@pytest.mark.parametrize("warps", WARPS)
def test_a_read_sees_the_write_before_it(warps):
    with counters(1, 8) as texture:
        count_up[(1,)](texture.surface, 1000, num_warps=warps)
        assert (texture.download() == 1000).all()


@triton.jit
def read_past_the_end(surface, texture, out):
    i = tl.arange(0, 8)
    tl.store(out + i, device.surf2Dread_int(surface, 4 * i, 0, mask=i < 3))
    tl.store(out + 8 + i, device.surf2Dread_int(surface, 4 * i, 0, i % 2))
    tl.store(out + 16 + i, device.tex2D_int(tl.where(i < 2, texture, -1), i, 0, mask=i < 2))


def test_a_mask_keeps_a_read_from_trapping_and_a_mode_may_vary():
    out = torch.empty(3, 8, dtype=torch.int32, device="cuda")
    with texprobe.Texture(np.int32([[-5, 6, 7]]), writable=True) as texture:
        read_past_the_end[(1,)](texture.surface, texture=texture.handle, out=out)
    assert out.tolist() == [[-5, 6, 7, 0, 0, 0, 0, 0], [-5, 6, 7, 7, 0, 7, 0, 7], [-5, 6, 0, 0, 0, 0, 0, 0]]


@triton.jit
def first_texel(texture, out):
    tl.store(out, device.tex1D_int(texture, 0.5))


def test_handles_work_however_triton_specializes_them():
    out = torch.empty(40, dtype=torch.int32, device="cuda")
    textures = [texprobe.Texture(np.int32([number]), "1d") for number in range(len(out))]
    assert {int(texture.handle) % 16 for texture in textures} >= {0, 1}
    for number, texture in enumerate(textures):
        first_texel[(1,)](texture.handle, out[number:])
    assert out.tolist() == list(range(len(out)))


@triton.jit
def first_texels(textures, out):
    for at in tl.static_range(len(textures)):
        tl.store(out + at, device.tex1D_int(textures[at], 0.5))


def test_handles_may_come_in_a_tuple():
    out = torch.empty(3, dtype=torch.int32, device="cuda")
    textures = [texprobe.Texture(np.int32([number]), "1d") for number in (5, 6, 7)]
    first_texels[(1,)](tuple(texture.handle for texture in textures), out)
    assert out.tolist() == [5, 6, 7]


@triton.jit
def add_product(surface, a, b, depth, ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    y, x, k = tl.arange(0, ROWS)[:, None], tl.arange(0, COLUMNS)[None, :], tl.arange(0, 32)
    total = tl.zeros((ROWS, COLUMNS), tl.float32)
    for at in range(0, depth, 32):
        left, right = tl.load(a + y * depth + at + k[None, :]), tl.load(b + (at + k[:, None]) * COLUMNS + x)
        total = tl.dot(left, right, total)
    device.surf2DAdd_int(total.to(tl.int32), surface, 4 * x, y)


def test_a_write_fits_beside_a_product_that_takes_just_48_kib():
    a, b = (torch.randint(0, 4, shape, device="cuda").half() for shape in ((64, 256), (256, 128)))
    shared = set()
    for stages in (4, 5):  # GPUs before sm_90 keep one stage fewer
        with counters(64, 128) as texture:
            shared.add(
                add_product[(1,)](texture.surface, a, b, 256, 64, 128, num_stages=stages).metadata.shared
            )
            assert (texture.download() == (a.float() @ b.float()).cpu().numpy()).all()
    assert 48 * 1024 in shared


@triton.jit
def add_rows(texture, surface, rows, count):
    i = tl.arange(0, 128)
    for at in tl.range(count, num_stages=3):
        row = tl.load(rows + 128 * device.tex1D_int(texture, at + 0.5) + i)
        device.surf2DAdd_int(row, surface, 4 * i, 0)


def test_a_pipelined_loop_may_fetch_and_write():
    rows, chosen = torch.randint(0, 99, (8, 128), dtype=torch.int32, device="cuda"), [3, 1, 4, 1, 5]
    with texprobe.Texture(np.int32(chosen), "1d") as texture, counters(1, 128) as sums:
        add_rows[(1,)](texture.handle, sums.surface, rows, len(chosen))
        assert sums.download()[0].tolist() == rows[chosen].sum(0).tolist()


@triton.jit
def sample_and_count(texture, surface, x, out):
    i = tl.arange(0, 4)
    tl.store(out + i, linear2D_float(texture, tl.load(x + i), 0.5) + tex2D_float(texture, 0.5, 0.5))
    surf2DAdd_int(1, surface, 4 * i, 0)


def test_a_kernel_runs_under_torch_compile():
    @torch.compile(fullgraph=True)
    def sample(texture, surface, x):
        out = torch.empty_like(x)
        sample_and_count[(1,)](texture, surface, x + 0.5, out)
        return out

    with texprobe.Texture(np.float32([[10, 20]]), gather=True) as texture, counters(1, 4) as counts:
        got = sample(int(texture.handle), int(counts.surface), torch.arange(4, device="cuda") / 4)
        assert (got.tolist(), counts.download().tolist()) == ([20, 22.5, 25, 27.5], [[1] * 4])
