"""texprobe.torch.grid_sample against torch's own in float64."""

import pytest

torch = pytest.importorskip("torch")
from texprobe.torch import grid_sample  # noqa: E402

theirs = torch.nn.functional.grid_sample
SIZES = [(17, 70), (1, 6), (2, 2), (1, 1), (6, 9, 33), (3, 1, 4)]


@pytest.fixture(autouse=True)
def on_device(device):
    torch.manual_seed(1)
    yield
    torch.use_deterministic_algorithms(False)


@pytest.fixture
def random(device):
    return lambda *shape: torch.rand(*shape, device=device) * 2 - 1


def turned(device, batch, size, angle=0.5):
    rank = len(size)
    theta = torch.eye(rank, rank + 1, device=device)
    cos, sin = torch.tensor(angle).cos(), torch.tensor(angle).sin()
    theta[0, 0], theta[0, 1], theta[1, 0], theta[1, 1] = cos, -sin, sin, cos
    return torch.nn.functional.affine_grid(
        theta.expand(batch, -1, -1), (batch, 1, *size), align_corners=False
    )


def awkward(grid):
    grid[:, 0] *= 5
    grid[:, 1:3] = (grid[:, 1:3] * 32).round() / 16  # on centres, ties, edges and folds
    return grid


def results(function, image, grid, incoming, *options):
    image, grid = image.detach().requires_grad_(), grid.detach().requires_grad_()
    out = function(image, grid, *options)
    return out, *torch.autograd.grad(out, (image, grid), incoming.to(out.dtype))


def check(image, grid, *options, precision=1e-6):
    incoming = torch.rand(*image.shape[:2], *grid.shape[1:-1], device=image.device).to(image.dtype)
    got = results(grid_sample, image, grid, incoming, *options)
    expected = results(theirs, image.double(), grid.double(), incoming, *options)
    for name, ours, exact in zip(("values", "by input", "by grid"), got, expected):
        # A gradient by input is a sum in float32, whose relative error grows with the root of its length,
        # which is about its value. One by grid is scaled by the size.
        largest = max(exact.abs().max().item(), 1)
        scale = {"values": 1, "by input": max(8, largest**0.5), "by grid": 2}[name] * largest
        scale += max(image.shape[2:]) * (name == "by grid")
        assert ours.shape == exact.shape and ours.dtype == (grid if name == "by grid" else image).dtype
        assert (ours - exact).abs().max() <= precision * scale, (name, image.shape, options)


@pytest.mark.parametrize("align_corners", [False, True])
@pytest.mark.parametrize("padding", ["zeros", "border", "reflection"])
@pytest.mark.parametrize("mode", ["bilinear", "nearest", "bicubic"])
def test_values_and_gradients(device, random, mode, padding, align_corners):
    for size in SIZES:
        if mode == "bicubic" and len(size) == 3:
            continue
        for channels, points in [(3, (5, 13, 37)), (19, (5, 5, 11))]:
            grid = awkward(random(2, *points[-len(size) :], len(size)) * 1.3)
            check(random(2, channels, *size), grid, mode, padding, align_corners)
        for channels, angle in [(2, 0.5), (9, 0.02)]:
            check(random(2, channels, *size), turned(device, 2, size, angle), mode, padding, align_corners)


@pytest.mark.parametrize("padding", ["zeros", "border", "reflection"])
@pytest.mark.parametrize(
    ("mode", "channels", "points"),
    [("bilinear", 3, (701, 803)), ("bicubic", 2, (701, 803)), ("bilinear", 1, (45, 110, 123))],
)
def test_outputs_large_enough_for_tiles_on_gpu(device, random, mode, channels, points, padding):
    """Contiguous rows have kernels of their own, and so has the gradient by grid alone."""
    if device == "cpu":
        pytest.skip("the CPU has one way for all sizes")
    wide = random(2, channels, *(size * 3 // 4 for size in points[:-1]), 160)
    for image in (wide[..., :80], wide[..., ::2]):
        for grid in (turned(device, 2, points) * 1.1, random(2, *points, len(points)) * 1.1):
            check(image, awkward(grid), mode, padding, False)
        grid[:, 5, 5], grid[:, 6, 6] = torch.nan, 1e30
        out = grid_sample(image, grid, mode, padding, True)
        apart = [grid_sample(image, row, mode, padding, True) for row in grid[:, 4:7].split(1, 1)]
        torch.testing.assert_close(out[:, :, 4:7], torch.cat(apart, 2), equal_nan=True)
    grid = awkward(turned(device, 2, points)).movedim(-1, 1).contiguous().movedim(1, -1).requires_grad_()
    got, expected = (
        torch.autograd.grad(function(image, grid.to(image.dtype), mode, padding, True).sum(), grid)
        for function, image in [(grid_sample, wide), (theirs, wide.double())]
    )
    torch.testing.assert_close(got, expected, atol=1e-3, rtol=0)


@pytest.mark.parametrize("padding", ["zeros", "border", "reflection"])
def test_a_texel_that_is_not_finite_stays_where_it_is(device, random, padding):
    image, grid = random(1, 1, 40, 40), random(1, 50, 50, 2) * 1.3
    image[..., 1, 5:20], image[..., 10:30, -2] = torch.nan, torch.nan
    got, expected = (function(image, grid, "bilinear", padding, False) for function in (grid_sample, theirs))
    assert not (got.isnan() & ~expected.isnan()).any() and got.isnan().any()


@pytest.mark.parametrize("padding", ["zeros", "border", "reflection"])
@pytest.mark.parametrize("mode", ["bilinear", "nearest", "bicubic"])
def test_coordinates_that_are_not_finite_on_gpu(device, random, mode, padding):
    if device == "cpu":
        pytest.skip("torch's CPU kernels differ here from each other, and from its GPU's")
    values = torch.tensor([torch.nan, torch.inf, -torch.inf, 0.3], device=device)
    image, points = random(1, 1, 8, 9), torch.cartesian_prod(values, values).view(1, 4, 4, 2)
    for grid in (points, points.repeat(1, 99, 99, 1)):
        got, expected = (function(image, grid, mode, padding, False) for function in (grid_sample, theirs))
        torch.testing.assert_close(got, expected, equal_nan=True)


@pytest.mark.parametrize("mode", ["bilinear", "nearest", "bicubic"])
def test_wrap_is_the_middle_of_a_tiled_image(random, mode):
    def tiled(image, grid, mode, _, align_corners):
        return theirs(image.repeat(1, 1, 4, 4), (grid - 1) / 4, mode, "zeros", align_corners)

    image, grid, incoming = random(1, 2, 5, 7), random(1, 39, 30, 2) * 2, random(1, 2, 39, 30)
    got = results(grid_sample, image, grid, incoming, mode, "wrap", False)
    expected = results(tiled, image.double(), grid.double(), incoming, mode, "wrap", False)
    torch.testing.assert_close(got, expected, check_dtype=False, atol=3e-5, rtol=1e-5)


def test_bicubic_in_3d_is_bicubic_along_each_axis(random):
    def by_axes(volume, grid, *options):
        planes = theirs(volume[0], grid[0, :, :, :, :2], *options)  # with z as the channels
        lines = planes[0, :, 0].T[:, None, None, :]
        z = torch.nn.functional.pad(grid[0, 0, 0, :, 2:], (0, 1))[:, None, None]
        return theirs(lines, z, *options).view(1, 1, 1, 1, -1)

    arguments = random(1, 1, 7, 8, 9), random(1, 1, 1, 400, 3) * 1.2, random(1, 1, 1, 1, 400)
    got = results(grid_sample, *arguments, "bicubic", "border", False)
    expected = results(by_axes, *(tensor.double() for tensor in arguments), "bicubic", "border", False)
    torch.testing.assert_close(got, expected, check_dtype=False, atol=2e-5, rtol=1e-5)


@pytest.mark.parametrize(("dtype", "precision"), [(torch.float16, 1e-3), (torch.bfloat16, 8e-3)])
def test_half_precision(random, dtype, precision):
    for size in [(20, 40), (5, 6, 7)]:
        image, grid = random(2, 3, *size).to(dtype), random(2, *size, len(size)) * 1.1
        check(image, grid, "bilinear", "zeros", False, precision=precision)
        check(image, grid.to(dtype), "bilinear", "border", True, precision=precision)
    if image.is_cuda:  # in tiles
        image, grid = random(1, 2, 900, 900).to(dtype), turned(image.device, 1, (1100, 1000))
        check(image, grid, "bilinear", "border", False, precision=precision)


def test_any_strides(random):
    image, grid = random(2, 3, 20, 30), random(2, 11, 13, 2)
    images = [
        image.to(memory_format=torch.channels_last),
        image.mT[:, :, ::2, 1:],
        image[:1].expand(2, -1, -1, -1),
    ]
    grids = [
        random(2, 2, 11, 13).permute(0, 2, 3, 1),
        grid[:1].expand(2, -1, -1, -1),
        grid.double()[:, ::2],
    ]
    for one, other in zip(images, grids):
        check(one, other, "bilinear", "zeros", False)
        check(one, other, "bicubic", "reflection", False)
    assert torch.equal(*(grid_sample(one, grid, align_corners=True) for one in (image._neg_view(), -image)))


def test_the_gradient_of_a_sum_which_has_no_strides(random):
    volume, grid = random(2, 2, 4, 5, 6).requires_grad_(), random(2, 3, 3, 3, 3)
    got, expected = (
        torch.autograd.grad(f(volume, grid, align_corners=True).sum(), volume) for f in (grid_sample, theirs)
    )
    torch.testing.assert_close(got, expected)


def test_labels_keep_their_type_and_integer_images_give_floats(device):
    grid = torch.tensor([[[[-0.5, 0], [0.5, 0], [9, 0]]]], device=device, requires_grad=True)
    for dtype, label in [(torch.uint8, 200), (torch.int64, 2**60 + 1), (torch.bool, True)]:
        labels = grid_sample(
            torch.tensor([[[[0, label]]]], dtype=dtype, device=device), grid, "nearest", align_corners=True
        )
        assert labels.dtype == dtype and labels.flatten().tolist() == [0, label, 0]
    values = grid_sample(
        torch.tensor([[[[1000, 1001]]]], dtype=torch.int16, device=device), grid, align_corners=True
    )
    assert values.flatten().tolist() == [1000.25, 1000.75, 0]
    assert torch.autograd.grad(values.sum(), grid)[0][..., 0].flatten().tolist() == [0.5, 0.5, 0]


def test_empty_batches_and_grids(random):
    for image, grid in [
        ((0, 2, 3, 3), (0, 4, 4, 2)),
        ((1, 2, 3, 3), (1, 0, 4, 2)),
        ((1, 0, 3, 3), (1, 4, 4, 2)),
    ]:
        out, by_image, by_grid = results(
            grid_sample,
            random(*image),
            random(*grid),
            random(*image[:2], *grid[1:3]),
            "bilinear",
            "zeros",
            True,
        )
        assert out.numel() == 0 and by_image.shape == image and not by_image.any() and not by_grid.any()


@pytest.mark.parametrize("mode", ["bilinear", "nearest", "bicubic"])
def test_a_deterministic_backward_pass(random, mode):
    arguments = random(2, 2, 5, 7), random(2, 60, 90, 2), random(2, 2, 60, 90) * 1e-20, mode, "border", False
    expected = results(theirs, *(tensor.double() for tensor in arguments[:3]), *arguments[3:])
    torch.use_deterministic_algorithms(True)
    first = results(grid_sample, *arguments)
    torch.testing.assert_close(first[1:], expected[1:], check_dtype=False, atol=1e-24, rtol=1e-5)
    assert all(torch.equal(results(grid_sample, *arguments)[1], first[1]) for _ in range(5))
    arguments[2][1, 1, 0, 0] = torch.inf  # as a gradient scaler must see it
    overflowed = results(grid_sample, *arguments)[1]
    assert not overflowed[1, 1].isfinite().all() and overflowed[0].isfinite().all()


def test_autocast_gives_the_type_that_torch_gives(random, device):
    with torch.autocast("cpu" if device == "cpu" else "cuda", torch.bfloat16):
        for one, other in [
            (torch.bfloat16, torch.float32),
            (torch.bfloat16, torch.bfloat16),
            (torch.float32, torch.bfloat16),
        ]:
            arguments = random(1, 1, 4, 4).to(one), random(1, 3, 3, 2).to(other), "bilinear", "zeros", False
            torch.testing.assert_close(grid_sample(*arguments), theirs(*arguments), atol=0.05, rtol=0)


def test_torch_finds_the_operators_sound(random):
    arguments = (
        random(2, 2, 5, 6).requires_grad_(),
        random(2, 3, 4, 2).requires_grad_(),
        2,
        3,
        False,
        torch.float32,
    )
    torch.library.opcheck(torch.ops.texprobe.grid_sample, arguments)


def test_compiling_breaks_no_graph(random, device):
    def warp(image, grid):
        return grid_sample(image * 2, grid.tanh(), "bicubic", "border", False) + 1

    compiled = torch.compile(
        warp, fullgraph=True, dynamic=True, backend="aot_eager" if device == "cpu" else "inductor"
    )
    for size in (8, 11):
        arguments = random(2, 3, size, 9), random(2, 5, size, 2), random(2, 3, 5, size)
        torch.testing.assert_close(
            results(compiled, *arguments), results(warp, *arguments), atol=1e-4, rtol=1e-4
        )


def test_a_batch_of_incoming_gradients(random):
    image, grid, incoming = random(1, 1, 4, 4).requires_grad_(), random(1, 3, 3, 2), random(5, 1, 1, 3, 3)

    def gradients(function):
        out = function(image, grid, align_corners=False)
        batched = torch.autograd.grad(out, image, incoming, retain_graph=True, is_grads_batched=True)
        return batched, torch.vmap(lambda one: torch.autograd.grad(out, image, one))(incoming)

    torch.testing.assert_close(gradients(grid_sample), gradients(theirs))


def test_vmap_and_torch_func(random):
    images, grid = random(4, 2, 1, 5, 6), random(2, 3, 3, 2)

    def per_sample(function):
        def loss(image, grid):
            return function(image, grid, align_corners=False).square().sum()

        return torch.vmap(torch.func.grad(loss, (0, 1)), (0, None))(images, grid)

    torch.testing.assert_close(per_sample(grid_sample), per_sample(theirs))


@pytest.mark.parametrize(("batch", "size"), [(1, (4100, 4104)), (130, (256, 128)), (1, (300, 256, 224))])
def test_images_large_enough_to_gather_from_on_gpu(device, random, batch, size):
    if device == "cpu":
        pytest.skip("the CPU has one way for all sizes")
    image = random(batch, 4 if batch > 1 else 1, *size)
    scattered = random(batch, *size, len(size))
    for grid in (turned(device, batch, size), turned(device, batch, size, 0).flip(-1), scattered):
        for mode in ["bilinear", "bicubic"][: 4 - len(size)]:
            check(image, grid, mode, "zeros", False)


@pytest.mark.parametrize("size", [16, 4096])
def test_a_cuda_graph_on_gpu(device, random, size):
    if device == "cpu":
        pytest.skip("the CPU has no graphs")
    arguments = (
        random(1, 1, size, size),
        turned(device, 1, (size, size)),
        random(1, 1, size, size),
        "bilinear",
        "zeros",
        False,
    )
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        captured = results(grid_sample, *arguments)
    for _ in range(3):
        arguments[0].uniform_()
        expected = results(grid_sample, *arguments)
        graph.replay()
        torch.testing.assert_close(captured, expected)


def test_what_is_refused(random):
    image, grid = random(1, 1, 4, 4), random(1, 2, 2, 2).requires_grad_()

    def second_derivative():
        (first,) = torch.autograd.grad(
            grid_sample(image, grid, align_corners=True).sum(), grid, create_graph=True
        )
        first.sum().backward()

    def forward_derivative():
        with torch.autograd.forward_ad.dual_level():
            grid_sample(torch.autograd.forward_ad.make_dual(image, image), grid.detach(), align_corners=True)

    def freed_grid():
        freed = grid.detach().clone()
        freed.untyped_storage().resize_(0)
        grid_sample(image, freed, align_corners=True)

    for error, message, mistake in [
        (ValueError, "no memory", freed_grid),
        (NotImplementedError, "no second derivative", second_derivative),
        (NotImplementedError, "no forward-mode", forward_derivative),
        (
            NotImplementedError,
            "float64 precision",
            lambda: grid_sample(image.double(), grid, align_corners=True),
        ),
        (NotImplementedError, "floating grid", lambda: grid_sample(image, grid.long(), align_corners=True)),
        (ValueError, "mode is 'linear'", lambda: grid_sample(image, grid, "linear")),
        (ValueError, "padding_mode is 'edge'", lambda: grid_sample(image, grid, padding_mode="edge")),
        (RuntimeError, r"grid \(2, 2, 2\)", lambda: grid_sample(image, grid[0], align_corners=True)),
        (RuntimeError, "no texel", lambda: grid_sample(image[:, :, :0], grid, align_corners=True)),
    ]:
        with pytest.raises(error, match=message):
            mistake()
    with pytest.warns(UserWarning, match="align_corners"):
        grid_sample(image, grid)
