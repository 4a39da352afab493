"""Texture with JAX's arrays, and inside its transformations."""

import gc
import re

import numpy as np
import pytest
import texprobe

jax = pytest.importorskip("jax")
jnp = jax.numpy
map_coordinates = pytest.importorskip("jax.scipy.ndimage").map_coordinates

Y, X = np.indices((6, 8), np.float32) + 0.5
PLANES = np.stack([10 * X + Y, X - 3 * Y], -1)  # so their slopes are the same between all centres
SLOPES = np.float32([[10, 1], [1, -3]])
POINTS = np.float32([[1, 1], [2.25, 4.5], [6.75, 2]])


@pytest.fixture(autouse=True)
def place(device):
    with jax.default_device(place := jax.devices("cpu" if device == "cpu" else "cuda")[0]):
        yield place


@pytest.fixture
def planes(device):
    return texprobe.Texture(jnp.array(PLANES), device=device, filter="linear")


def test_arrays(device, place):
    data, points = jax.device_put((np.float32([[10, 20]]), np.float32([[0.75, 0.5], [1, 0.5]])), place)
    texture = texprobe.Texture(data, device=device, filter="linear")
    values = [*map(texture.sample, (points, *points)), texture.resample()]
    assert [array.tolist() for array in values] == [[12.5, 15], 12.5, 15, [[10, 20]]]
    assert all(array.devices() == {place} for array in values)
    with pytest.raises(ValueError, match=r"""'bfloat16'.*data.astype\("float32"\)"""):
        texprobe.Texture(data.astype("bfloat16"), device=device)


def test_the_manuals_example(root, device, capsys):
    code = re.search(r"```python\n(import jax.*?)```", (root / "docs/python.md").read_text(), re.S)[1]
    exec(code.replace('"cpu"', repr(device)), {})
    assert capsys.readouterr().out == code.rpartition("# ")[2]


def test_jit_vmap_and_scan(planes):
    wanted, points = (POINTS @ SLOPES.T).tolist(), jnp.array(POINTS)
    assert jax.jit(lambda at: planes.sample(at / 2))(2 * points).tolist() == wanted
    assert jax.jit(lambda: planes.sample(points))().tolist() == wanted
    assert jax.vmap(planes.sample, in_axes=1)(points.T).tolist() == wanted
    assert jax.lax.map(planes.sample, points).tolist() == wanted
    assert jax.jit(planes.sample)(points[:0]).shape == (0, 2)


def test_layers_levels_and_integers(device):
    stack = texprobe.Texture(
        np.uint8([[1, 2], [3, 4]]), "1d_layered", device=device, levels=2, normalized_coords=True
    )
    stack.upload(np.uint8([[5], [6]]), level=1)
    sample, at = jax.jit(stack.sample), jnp.array([0.25, 0.75])
    assert sample(at, 1).tolist() == [3, 4] and sample(at).dtype == np.uint32
    assert sample(at, jnp.array([1, 0]), jnp.array([0.0, 1.0])).tolist() == [3, 5]
    assert jax.vmap(lambda layer: stack.sample(at, layer, lod=1))(jnp.arange(2)).tolist() == [[5, 5], [6, 6]]
    assert jax.grad(lambda x: (x * stack.sample(x)).sum())(at).tolist() == [1, 2]


@pytest.mark.parametrize("interpolation", [None, "catmull_rom"])
def test_gradients_in_both_modes(interpolation, planes):
    def sample(at):
        return planes.sample(at, interpolation=interpolation)

    for jacobian in (jax.jacfwd(sample), jax.jit(jax.jacrev(sample))):
        np.testing.assert_allclose(jacobian(jnp.array([3.3, 2.9])), SLOPES, atol=1e-4)
    with pytest.raises(ValueError, match="do not support JVP"):
        jax.hessian(sample)(jnp.array([3.3, 2.9]))


@pytest.mark.parametrize("normalized", [False, True])
def test_resample_and_its_gradient(normalized, device):
    texture = texprobe.Texture(jnp.array(PLANES[..., 0]), device=device, normalized_coords=normalized)
    matrix, offset = jnp.array([[0.5, 0.25], [-0.25, 1]]), jnp.array([1.0, 1.5])

    def resample(matrix=matrix, offset=offset):
        return texture.resample(matrix, offset, (2, 3), interpolation="linear")

    wanted = (np.stack([X, Y], -1)[:2, :3] @ matrix.T + offset) @ SLOPES[0]
    for values in (resample(), jax.jit(resample)(), jax.jit(resample)(matrix, offset)):
        np.testing.assert_allclose(values, wanted, atol=1e-3)
    by_matrix = jax.grad(lambda matrix: resample(matrix).mean())(matrix)
    np.testing.assert_allclose(by_matrix, np.outer(SLOPES[0], [1.5, 1]), atol=1e-3)
    in_lists = jax.jit(lambda scale, x: resample([[scale, 0.25], [-0.25, 1]], (x, 1.5)))
    np.testing.assert_allclose(in_lists(0.5, 1.0), wanted, atol=1e-3)


@pytest.mark.parametrize("dtype", ["float32", "float16"])
def test_traced_data_has_the_values_and_gradients_of_jaxs_own_filter(dtype, device):
    def ours(data, at):
        return texprobe.Texture(data, device=device).sample(at, interpolation="linear")

    def theirs(data, at):
        return map_coordinates(data.astype("float32"), (at - 0.5).T[::-1], order=1, mode="nearest")

    def all_of(sample):
        both = jax.value_and_grad(lambda data, at: jnp.sin(sample(data, at)).sum(), (0, 1))
        return jax.tree.leaves(jax.jit(jax.vmap(both, (0, None)))(images, points))

    random = np.random.default_rng(2)
    images, points = random.random((3, 6, 8)).astype(dtype), 9 * random.random((40, 2), np.float32) - 1
    for got, wanted in zip(all_of(ours), all_of(theirs)):
        np.testing.assert_allclose(got, wanted, atol=1e-4, rtol=1e-5 if dtype == "float32" else 2e-3)


def test_traced_bytes_with_mipmaps(device):
    def sample(data, at):
        options = {"normalized_coords": True, "normalized_values": True, "build_mipmaps": True}
        with texprobe.Texture(data, "1d", device=device, **options) as texture:
            assert (texture.levels, texture.shape) == (3, (4,))
            mean = jax.lax.stop_gradient(at)
            return texture.sample(mean, lod=2) + texture.sample(at, interpolation="linear")

    value, slope = jax.jit(jax.value_and_grad(sample, 1))(np.uint8([0, 51, 102, 51]), 0.25)
    np.testing.assert_allclose([value, slope], [0.2 + 0.1, 0.8], atol=1e-4)


def test_an_upload_falls_between_two_calls_that_have_not_run_yet(device):
    texture = texprobe.Texture(np.zeros(4, np.float32), "1d", device=device)

    @jax.jit
    def late(zeros):
        return jax.lax.fori_loop(0, 20, lambda _, a: jnp.tanh(a @ a), zeros)[0, :1]

    zeros, results = jnp.zeros((256, 256) if device == "cpu" else (2048, 2048)), []
    sample = jax.jit(texture.sample)
    for value in range(4):
        texture.upload(np.full(4, value, np.float32))
        results.append(sample(late(zeros)))
    assert [result.item() for result in results] == [0, 1, 2, 3]


def test_a_compiled_function_keeps_its_texture(device):
    def sample(at):
        with texprobe.Texture(PLANES, device=device, filter="linear") as texture:
            return texture.sample(at)

    compiled = jax.jit(sample).lower(POINTS).compile()
    gc.collect()
    assert compiled(POINTS).tolist() == (POINTS @ SLOPES.T).tolist()


def test_mistakes_are_named_while_tracing(planes, device):
    steps = texprobe.Texture(PLANES, device=device)
    mistakes = {
        "last axis must be the x, y": lambda at: planes.sample(at.T),
        r'coords is int32.*coords.astype\("float32"\)': lambda at: planes.sample(at.astype(int)),
        r"layer is float32 of shape \(\)": lambda at: planes.sample(at, at[0, 0]),
        "layer is 3, and the layers": lambda at: planes.sample(at, 3),
        "the texture has one level": lambda at: planes.sample(at, lod=at[:, 0]),
        "out is given": lambda at: planes.sample(at, out=at),
        "matrix has the shape": planes.resample,
        "stop_gradient": jax.grad(lambda at: steps.sample(at).sum()),
        "Make this call outside": lambda at: texprobe.Texture(at, device=device).download(),
        r"address\[0\] is TP_ADDRESS_WRAP": lambda at: texprobe.Texture(at, device=device, address="wrap"),
        "reads an array in place": lambda at: texprobe.Texture(at, "pitched_2d", device=device),
        "changed inside jax.jit": lambda at: (planes.sample(at), planes.upload(PLANES)),
    }
    for message, mistake in mistakes.items():
        with pytest.raises(ValueError, match=message):
            jax.jit(mistake).trace(POINTS)
