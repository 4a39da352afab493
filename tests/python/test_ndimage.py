"""texprobe.ndimage against SciPy in float64."""

import numpy as np
import pytest
from texprobe import ndimage

scipy = pytest.importorskip("scipy.ndimage")

MODES = ["constant", "grid-constant", "nearest", "reflect", "mirror", "wrap", "grid-wrap"]
SHAPES = [(37,), (1,), (2,), (19, 70), (1, 9), (2, 3), (9, 11, 13), (5, 1, 7)]


@pytest.fixture
def xp(device, request):
    return np if device == "cpu" else request.getfixturevalue("cupy")


@pytest.fixture
def random():
    return np.random.default_rng(1)


def host(array):
    return array.get() if hasattr(array, "get") else array


def tolerance(order, mode, shape):
    """For values from 0 to 1. SciPy's own prefilter is off by up to 1e-3 where a short line is reflected."""
    is_short = any(1 < size < 8 for size in shape)
    return 3e-3 if order == 3 and mode == "reflect" and is_short else {0: 0, 1: 3e-7, 3: 2e-6}[order]


def points_in_and_around(random, shape, count=3000):
    """A third of them on centres and half way between, where ties and edges are decided."""
    sizes = np.array(shape)[:, None]
    points = random.uniform(-0.2, 1.2, (len(shape), count)) * sizes
    points[:, ::5] = random.uniform(-3, 4, points[:, ::5].shape) * (sizes + 5)
    points[:, ::3] = np.round(points[:, ::3] * 2) / 2
    return points.astype(np.float32)


def check(xp, name, image, argument, limit, **options):
    expected = getattr(scipy, name)(image.astype(np.float64), argument, **options)
    got = getattr(ndimage, name)(xp.asarray(image), xp.asarray(argument), **options)
    assert type(got) is xp.ndarray and got.dtype == image.dtype
    np.testing.assert_allclose(host(got), expected, rtol=0, atol=limit, err_msg=f"{image.shape} {options}")


@pytest.mark.parametrize("order", [0, 1, 3])
@pytest.mark.parametrize("mode", MODES)
def test_map_coordinates(xp, random, order, mode):
    for shape in SHAPES:
        image, points = random.random(shape, np.float32), points_in_and_around(random, shape)
        options = {"order": order, "mode": mode, "cval": 0.25}
        check(xp, "map_coordinates", image, points, tolerance(order, mode, shape), **options)
        check(xp, "map_coordinates", image, points.astype(np.float64), 5e-7, prefilter=False, **options)


@pytest.mark.parametrize("order", [0, 1, 3])
@pytest.mark.parametrize("mode", MODES)
def test_coordinates_that_are_not_finite(xp, random, order, mode):
    values = [np.nan, np.inf, -np.inf, 3.25, -9]
    points = np.array(np.meshgrid(values, values), np.float32)
    check(
        xp,
        "map_coordinates",
        random.random((9, 8), np.float32),
        points,
        2e-6,
        order=order,
        mode=mode,
        cval=-1,
    )


@pytest.mark.parametrize("order", [0, 1, 3])
@pytest.mark.parametrize("mode", MODES)
def test_affine_transform(xp, random, order, mode):
    for shape in [(50,), (33, 90), (9, 20, 17)]:
        image, rank = random.random(shape, np.float32), len(shape)
        matrix, offset = np.eye(rank) + random.uniform(-0.4, 0.4, (rank, rank)), random.uniform(-4, 4, rank)
        homogeneous = np.vstack([np.column_stack([matrix, offset]), [0] * rank + [1]])
        options = {"order": order, "mode": mode, "cval": 0.5, "limit": tolerance(order, mode, shape)}
        check(xp, "affine_transform", image, matrix, offset=offset, **options)
        check(
            xp, "affine_transform", image, homogeneous, output_shape=[size + 3 for size in shape], **options
        )
        check(xp, "affine_transform", image, np.eye(rank), **options)
        check(xp, "affine_transform", image, matrix[:, :1], output_shape=(40,), **options)


def test_a_point_on_the_very_edge_falls_as_in_scipy(xp, random):
    image = random.random((31, 31), np.float32)
    for _ in range(30):
        matrix, offset = random.integers(-9, 10, (2, 2)) / 10, random.integers(0, 300, 2) / 10
        check(xp, "affine_transform", image, matrix, 3e-7, offset=offset, order=1, cval=9)


@pytest.mark.parametrize("mode", MODES)
def test_spline_filter(xp, random, mode):
    for shape in [(9000,), (1,), (130, 67), (1, 20), (21, 70, 9)]:
        image = random.random(shape, np.float32)
        got = host(ndimage.spline_filter(xp.asarray(image), mode=mode))
        np.testing.assert_allclose(
            got, scipy.spline_filter(image, mode=mode), rtol=0, atol=1e-6 * 2.5 ** len(shape)
        )


@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8"])
def test_integers_are_rounded_and_saturated(xp, random, dtype):
    limits = np.iinfo(dtype)
    image = random.choice([max(limits.min, -40000), min(limits.max, 70000)], (12, 40)).astype(dtype)
    points = random.uniform(-1, 12, (2, 30, 70))
    for order in (1, 3):
        expected = scipy.map_coordinates(image, points, order=order, cval=3)
        got = host(ndimage.map_coordinates(xp.asarray(image), xp.asarray(points), order=order, cval=3))
        errors = np.abs(got.astype(float) - expected)
        assert got.dtype == dtype and errors.max() <= 1 and errors.mean() < 0.02


@pytest.mark.parametrize("dtype", ["u8", "i8", "f8", "?", "f2"])
def test_order_0_keeps_every_bit(xp, random, dtype):
    image = random.integers(0, 2 if dtype == "?" else 100, 96, np.uint8).view(dtype)
    got = ndimage.affine_transform(xp.asarray(image), [-1], len(image) - 1, order=0)
    assert host(got).tobytes() == image[::-1].tobytes()


def test_every_half_is_read_and_rounded(xp):
    halves = np.arange(2**16, dtype=np.uint16).view(np.float16)
    floats = halves.astype(np.float32)
    np.testing.assert_array_equal(
        host(ndimage.affine_transform(xp.asarray(halves), [1], output="f4", order=0)), floats
    )
    finite = np.sort(floats[np.isfinite(floats)])
    between = np.concatenate(
        [(finite[1:] + finite[:-1]) / 2, finite * np.float32(1.0003), [65520, 1e9]]
    ).astype("f4")
    with np.errstate(over="ignore"):
        expected = between.astype(np.float16)
    np.testing.assert_array_equal(
        host(ndimage.affine_transform(xp.asarray(between), [1], output="f2", order=0)), expected
    )


def test_air_beside_bone(xp, random):
    volume = random.choice([-1024, 3071], (8, 30, 30)).astype(np.int16)
    points = random.uniform(0, 7, (3, 5000))
    got = ndimage.map_coordinates(xp.asarray(volume), xp.asarray(points), np.float32, order=1)
    np.testing.assert_allclose(
        host(got), scipy.map_coordinates(volume, points, np.float64, order=1), atol=1e-3
    )


def test_any_strides_ranks_and_outputs(xp, random):
    image = xp.asarray(random.random((40, 60), np.float32))[::-2, 1::3].T
    points = xp.asarray(random.integers(-1, 21, (3, 4, 5, 6, 2))).T
    output = xp.zeros((3, 4, 5, 12), np.float32).T[::2]
    expected = scipy.map_coordinates(host(image), host(points))
    assert ndimage.map_coordinates(image, points, output) is output
    np.testing.assert_allclose(host(output), expected, atol=2e-6)


def test_the_output_may_be_the_input(xp, random):
    for name, options in [
        ("spline_filter", {}),
        ("affine_transform", {"matrix": [[0, 1], [1, 0]], "order": 1}),
    ]:
        image = xp.asarray(random.random((20, 20), np.float32))
        expected = getattr(scipy, name)(host(image), **options)
        getattr(ndimage, name)(image, output=image, **options)
        np.testing.assert_allclose(host(image), expected, atol=1e-5)


def test_complex_values(xp, random):
    image = random.random((9, 24), np.float32).view(np.complex64)
    options = {"mode": "grid-constant", "cval": 1 - 2j}
    got = ndimage.affine_transform(xp.asarray(image), [0.7, 1.1], -2, **options)
    np.testing.assert_allclose(
        host(got), scipy.affine_transform(image, np.diag([0.7, 1.1]), -2, **options), atol=3e-6
    )


def test_lists_and_other_byte_orders():
    assert ndimage.map_coordinates([[0, 10], [20, 30]], [[0.5], [0.5]], order=1).tolist() == [15]
    output = np.zeros(1, ">f4")
    ndimage.map_coordinates(np.array([1, 2], ">f4"), [[0.25]], output, order=1)
    assert output.tolist() == [1.25]
    assert ndimage.map_coordinates(np.ones(3, "f4"), np.zeros((1, 0))).shape == (0,)


@pytest.mark.parametrize("mode", MODES)
def test_outputs_large_enough_for_tiles_on_gpu(cupy, random, mode):
    for shape, order, points in [
        ((19, 70), 1, (403, 350)),
        ((19, 70), 3, (403, 350)),
        ((9, 8, 7), 1, (39, 61, 59)),
    ]:
        coords = points_in_and_around(random, shape, np.prod(points)).reshape(-1, *points)
        options = {"order": order, "mode": mode, "cval": 0.25, "prefilter": False}
        check(cupy, "map_coordinates", random.random(shape, np.float32), coords, 5e-7, **options)


@pytest.mark.parametrize("shape", [(2100, 1024), (300, 256, 32), (70000, 64)])
@pytest.mark.parametrize("dtype", ["f4", "f2", "i2", "u1"])
def test_images_large_enough_to_gather_from_on_gpu(cupy, random, shape, dtype):
    """The same bits as from a copy that is not aligned, which is read by loads, and SciPy's values."""
    image = (random.random(shape, np.float32) * 250 - 120 * (dtype != "u1")).astype(dtype)
    unaligned = cupy.empty(image.size + 1, dtype)[1:].reshape(shape)
    unaligned[...] = cupy.asarray(image)
    matrix = np.eye(len(shape)) + random.uniform(-0.1, 0.1, (len(shape), len(shape))) / shape * min(shape)
    matrix[:, -1] /= 8
    longer = (*shape[:-1], 8 * shape[-1])
    for order in (1, 3):
        options = {"order": order, "prefilter": False, "output": "f4", "mode": "mirror"}
        got = ndimage.affine_transform(cupy.asarray(image), matrix, 0, longer, **options)
        assert (got == ndimage.affine_transform(unaligned, matrix, 0, longer, **options)).all()
        some = tuple(random.integers(0, size, 3000) for size in longer)
        expected = scipy.map_coordinates(image.astype("f4"), matrix @ some, **options)
        np.testing.assert_allclose(got[some].get(), expected, atol=1e-4)


def test_more_rows_than_one_grid_has_on_gpu(cupy):
    image = cupy.arange(40, dtype="f4").reshape(20, 2)
    got = ndimage.affine_transform(image, [2.0**-20, 0.01], output_shape=(1_100_000, 64), order=1)
    assert got[2**20 + 2**15, 50].item() == pytest.approx(2 * (1 + 1 / 32) + 0.5)


def test_arrays_in_two_places_on_gpu(cupy):
    with pytest.raises(ValueError, match="coordinates is in host memory, and input is on GPU 0"):
        ndimage.map_coordinates(cupy.ones(3, "f4"), [[1.0]])


@pytest.mark.parametrize(
    ("error", "message", "options"),
    [
        (NotImplementedError, "float64 precision is not supported", {"input": np.ones(3)}),
        (NotImplementedError, "float64 precision is not supported", {"output": float}),
        (NotImplementedError, "order 5 is not supported", {"order": 5}),
        (NotImplementedError, "at most 3 axes", {"input": np.ones((2,) * 4, "f4")}),
        (NotImplementedError, "bool result", {"output": bool}),
        (RuntimeError, "order not supported", {"order": 6}),
        (RuntimeError, "mode not supported: 'edge'", {"mode": "edge"}),
        (RuntimeError, "invalid shape for coordinate", {"coordinates": [[1], [1]]}),
        (RuntimeError, "output shape not correct", {"output": np.ones(2, "f4")}),
        (RuntimeError, "data type that is not supported", {"input": np.array(["a"])}),
        (ValueError, "read-only", {"output": np.broadcast_to(np.float32(0), 1)}),
        (ValueError, "nothing to sample", {"input": np.ones(0, "f4")}),
    ],
)
def test_what_is_refused(error, message, options):
    with pytest.raises(error, match=message):
        ndimage.map_coordinates(**{"input": np.ones(3, "f4"), "coordinates": [[1.5]], **options})
