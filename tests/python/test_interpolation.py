"""Texture's exact filters, against SciPy and torch in float64."""

import numpy as np
import pytest
from texprobe import Texture, ndimage

scipy = pytest.importorskip("scipy.ndimage")

MODES = {"clamp": "nearest", "wrap": "grid-wrap", "mirror": "reflect", "border": "grid-constant"}
KINDS = {
    "1d": (23,),
    "2d": (19, 64),
    "pitched_2d": (19, 64),
    "3d": (7, 9, 12),
    "1d_layered": (3, 23),
    "2d_layered": (3, 9, 12),
}


@pytest.fixture
def xp(device, request):
    return np if device == "cpu" else request.getfixturevalue("cupy")


def host(array):
    return array.get() if hasattr(array, "get") else array


@pytest.mark.parametrize("address", MODES)
@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_and_address_mode(xp, device, kind, address):
    random, is_layered = np.random.default_rng(2), "layered" in kind
    sizes = KINDS[kind][is_layered:][::-1]
    for channels, dtype in [(1, "f4"), (2, "i2"), (4, "u1")]:
        texels = random.uniform(-100 * (dtype != "u1"), 100, (*KINDS[kind], channels)).astype(dtype)
        border = [5, 6, 7, 8][:channels] if address == "border" else [0] * channels
        texture = Texture(
            xp.asarray(texels[..., 0] if channels == 1 else texels),
            kind,
            device=device,
            address=address,
            border_color=border,
            normalized_coords=True,
            filter="linear" if dtype == "f4" else "point",
        )
        coords = random.uniform(-0.4, 1.4, (2011, len(sizes))).astype("f4")
        indices = (coords.astype("f8") * sizes - 0.5).T[::-1]
        layers = random.integers(0, 3, len(coords), np.int32)
        for interpolation, order in [("nearest", 0), ("linear", 1), ("bspline", 3)]:

            def expected(image, order=order, indices=indices, border=border):
                options = {"order": order, "mode": MODES[address], "prefilter": False}
                return np.stack(
                    [
                        scipy.map_coordinates(image[..., c], indices, "f8", cval=fill, **options)
                        for c, fill in enumerate(border)
                    ],
                    -1,
                )

            def check(
                layer, values, texture=texture, coords=coords, interpolation=interpolation, dtype=dtype
            ):
                got = texture.sample(
                    xp.asarray(coords if coords.shape[1] > 1 else coords[:, 0]),
                    layer,
                    interpolation=interpolation,
                )
                assert got.dtype.kind == (dtype[0] if interpolation == "nearest" else "f")
                np.testing.assert_allclose(host(got).reshape(values.shape), values, rtol=0, atol=5e-5)

            check(int(is_layered), expected(texels[1] if is_layered else texels))
            if is_layered:
                check(xp.asarray(layers), np.choose(layers[:, None], [expected(layer) for layer in texels]))


@pytest.mark.parametrize("dtype", ["u2", "i2", "f2"])
def test_there_are_values_between_two_codes(xp, device, dtype):
    texture = Texture(xp.asarray([[1000, 1001, 0]] * 3, dtype), device=device)
    coords = xp.asarray([[0.75, 1], [1, 1], [1.25, 1], [np.nan, 1]], "f4")
    np.testing.assert_array_equal(
        host(texture.sample(coords, interpolation="linear")), [1000.25, 1000.5, 1000.75, np.nan]
    )


def test_catmull_rom_gives_a_parabola_back(xp, device):
    y, x = np.mgrid[:12, :12] + 0.5
    coords = np.random.default_rng(3).uniform(2, 10, (500, 2)).astype("f4")
    got = Texture(xp.asarray(x * x - x * y, "f4"), device=device).sample(
        xp.asarray(coords), interpolation="catmull_rom"
    )
    np.testing.assert_allclose(host(got), coords[:, 0] * (coords[:, 0] - coords[:, 1]), atol=5e-5)


@pytest.mark.parametrize("shape", [(20, 31), (8, 9, 10)])
def test_resampling_a_prefiltered_spline(xp, device, shape):
    random, rank = np.random.default_rng(4), len(shape)
    image = random.random(shape, np.float32)
    matrix = (np.eye(rank) + random.uniform(-0.3, 0.3, (rank, rank))).astype("f4")
    coefficients = ndimage.spline_filter(xp.asarray(image), mode="grid-wrap")
    texture = Texture(coefficients, f"{rank}d", device=device, address="wrap", normalized_coords=True)
    np.testing.assert_allclose(host(texture.resample(interpolation="bspline")), image, atol=2e-6)
    offset = matrix.astype("f8").sum(1) / 2 + 2 - 0.5
    expected = scipy.affine_transform(image, matrix[::-1, ::-1], offset[::-1], mode="grid-wrap")
    np.testing.assert_allclose(
        host(texture.resample(matrix, 2, interpolation="bspline")), expected, atol=2e-6
    )


def test_what_has_no_interpolation(xp, device):
    texels, point = xp.ones((6, 4, 4), "f4"), xp.ones((1, 3), "f4")
    with pytest.raises(ValueError, match="only read through its own filter"):
        Texture(texels, "cubemap", device=device).sample(point, interpolation="linear")
    with pytest.raises(ValueError, match="reads level 0 only"):
        Texture(texels, "3d", device=device, build_mipmaps=True, normalized_coords=True).sample(
            point, lod=1, interpolation="linear"
        )
    with pytest.raises(ValueError, match=r"interpolation.*'cubic'"):
        Texture(texels, "3d", device=device).sample(point, interpolation="cubic")


@pytest.mark.parametrize(
    ("interpolation", "mode"), [("linear", "bilinear"), ("bicubic", "bicubic"), (None, "bilinear")]
)
@pytest.mark.parametrize("kind", ["2d", "pitched_2d", "2d_layered"])
def test_gradients_are_those_of_grid_sample(torch, device, kind, interpolation, mode):
    torch.manual_seed(5)
    data = torch.rand(3, 10, 16, 2, device=device, requires_grad=True)
    coords = (torch.rand(1003, 2, device=device) * 20 - 2).requires_grad_()
    incoming, layer = torch.rand(1003, 2, device=device), 2 * (kind == "2d_layered")
    texture = Texture(data if layer else data[0], kind, device=device, address="border", filter="linear")
    got = torch.autograd.grad(
        texture.sample(coords, layer, interpolation=interpolation), (data, coords), incoming
    )
    grid = coords.double() / torch.tensor([8, 5], device=device) - 1
    exact = torch.nn.functional.grid_sample(
        data[layer].permute(2, 0, 1)[None].double(), grid[None, None], mode, align_corners=False
    )
    torch.testing.assert_close(
        got, torch.autograd.grad(exact[0, :, 0].T, (data, coords), incoming), atol=1e-5, rtol=1e-5
    )


def test_a_gradient_that_would_be_wrong_is_refused(torch, device):
    data, coords = torch.rand(4, 4, device=device), torch.full((1, 2), 1.7, device=device, requires_grad=True)
    texture = Texture(data, device=device)
    values = texture.sample(coords, interpolation="bspline")
    (first,) = torch.autograd.grad(values.sum(), coords, create_graph=True)
    with pytest.raises(NotImplementedError, match="no second derivative"):
        first.sum().backward()
    with pytest.raises(NotImplementedError, match=r"under torch\.func"):
        torch.func.grad(lambda points: texture.sample(points, interpolation="linear").sum())(coords)
    texture.upload(data * 2)
    with pytest.raises(RuntimeError, match="uploaded to after it was sampled"):
        values.sum().backward()
