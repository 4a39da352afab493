"""Texture beside autograd, torch.compile and CUDA graphs."""

import re
from types import SimpleNamespace

import pytest
import texprobe
from texprobe import _arrays

torch = pytest.importorskip("torch")


@pytest.fixture
def tensor(device):
    return lambda values, **options: torch.tensor(
        values, **{"dtype": torch.float32, **options}, device=device
    )


@pytest.fixture
def ramp(device, tensor):
    """Its value is 10 x between the centres of its texels."""
    return texprobe.Texture(tensor([[5, 15, 25, 35]] * 2), device=device, filter="linear")


@pytest.fixture(autouse=True)
def fresh_compiler():
    torch.compiler.reset()
    torch._dynamo.utils.counters.clear()


@pytest.fixture
def compile(device):
    """Inductor's code for the CPU needs a long compile, and adds nothing that concerns a texture."""
    backend = "aot_eager" if device == "cpu" else "inductor"
    return lambda function, **options: torch.compile(function, backend=backend, **options)


def test_a_gradient_is_refused_and_not_zero(tensor, device):
    ramp = texprobe.Texture(tensor([[5, 15, 25, 35]] * 2), device=device)
    coords, data = tensor([[1, 1]], requires_grad=True), tensor([[1, 2, 3, 4]] * 2, requires_grad=True)
    learned = texprobe.Texture(data, device=device)
    mistakes = [
        ("coords", lambda: ramp.sample(coords)),
        ("coords", lambda: ramp.sample(coords.expand(3, 2))),
        ("out", lambda: ramp.sample(coords.detach(), out=tensor([0], requires_grad=True))),
        ("offset", lambda: ramp.resample(offset=coords[0])),
        ("data", lambda: learned.sample(coords.detach())),
        ("data", learned.resample),
    ]
    for name, mistake in mistakes:
        with pytest.raises(ValueError, match=rf"{name} needs a gradient.*{name}\.detach"):
            mistake()
        with torch.no_grad():
            mistake()
    learned.upload(data.detach())
    assert learned.sample(coords.detach()).item() == 2
    ramp.upload(data)
    with pytest.raises(ValueError, match="data needs a gradient"):
        ramp.sample(coords.detach())


def test_a_forward_derivative_is_refused_too(ramp, tensor):
    with torch.autograd.forward_ad.dual_level():
        assert ramp.sample(tensor([1, 1])).item() == 10
        with pytest.raises(ValueError, match="coords needs a gradient"):
            ramp.sample(torch.autograd.forward_ad.make_dual(tensor([1, 1]), tensor([1, 0])))


@pytest.mark.parametrize("write", ["sample", "resample", "download", "upload"])
def test_autograd_notices_a_write_to_what_it_saved(write, ramp, tensor, device):
    saved = tensor([[1] * 4] * 2)
    loss = (tensor(2, requires_grad=True) * saved).sum()
    if write == "upload":
        texprobe.Texture(saved.view(-1), "buffer", device=device).upload(tensor([3] * 8))
    else:
        getattr(ramp, write)(*[tensor([[[1, 1]] * 4] * 2)] * (write == "sample"), out=saved)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_unusual_tensors(ramp, tensor):
    with torch.inference_mode():
        assert ramp.sample(tensor([[1, 1]]), out=tensor([0])).item() == 10
    assert ramp.sample(torch._neg_view(tensor([-2, -1]))).item() == 20
    assert ramp.sample(tensor([[9, 9], [1, 1], [2, 1]])[1:]).tolist() == [10, 20]
    assert ramp.sample(torch.nn.Parameter(tensor([3, 1]), requires_grad=False)).item() == 30


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::torch.jit.TracerWarning")
def test_a_recording_that_would_replay_garbage_is_refused(ramp, tensor, device):
    from torch.fx.experimental.proxy_tensor import make_fx

    coords = tensor([[1, 1]])
    for function in (lambda at: ramp.sample(at), lambda at: at + ramp.resample()[0, 0]):
        with pytest.raises(ValueError, match="is recording"):
            torch.jit.trace(function, coords)
        with pytest.raises(ValueError, match="is recording"):
            make_fx(function)(coords)
    with pytest.raises(ValueError, match="outside torch.vmap"):
        torch.vmap(ramp.sample)(coords)
    with torch.device(device):  # which watches calls too, and records nothing
        assert ramp.sample(coords).item() == 10


@pytest.mark.filterwarnings("ignore:.*prototype")
def test_a_tensor_without_memory_is_refused_and_not_read_as_zeros(ramp, tensor, device):
    freed, data = tensor([[1] * 4] * 4), tensor([[1] * 4] * 2)
    halves = freed[:2], freed[2:]
    freed.untyped_storage().resize_(0)  # as FSDP does to a parameter
    for hollow in (*halves, torch.masked.masked_tensor(data, data > 0)):
        for use in (lambda array: texprobe.Texture(array, device=device), ramp.upload):
            with pytest.raises(ValueError, match="has a shape and no memory"):
                use(hollow)


def test_the_advice_for_bfloat16_works(ramp, tensor, device):
    data = coords = tensor([[1, 1]], dtype=torch.bfloat16)
    scope = {"torch": torch, "data": data, "coords": coords}
    for use, wanted in (
        (lambda array: texprobe.Texture(array, device=device).download(), [[1, 1]]),
        (ramp.sample, [10]),
    ):
        with pytest.raises(ValueError, match="bfloat16") as raised:
            use(data)
        assert (
            use(eval(re.search(r"Convert it with (.*)\.$", str(raised.value))[1], scope)).tolist() == wanted
        )


def test_a_compiled_graph_keeps_samples_and_uploads_in_order(ramp, tensor, compile):
    def step(coords, data):
        before = ramp.sample(coords * 2)
        ramp.upload(data + 1)
        after = ramp.sample(coords * 2)
        ramp.upload(data * 0)
        return after + 1, before + 1

    compiled = compile(step, fullgraph=True)
    for count, first in ((1, 11), (2, 1), (3, 1)):
        after, before = compiled(tensor([[0.5, 0.5]] * count), tensor([[count] * 4] * 2))
        assert (before.tolist(), after.tolist()) == ([first] * count, [count + 2] * count)


def test_a_compiled_function_serves_many_textures(tensor, device, compile):
    @compile
    def read(texture, coords, layer, out):
        return texture.sample(coords, layer=layer, out=out) + texture.sample(coords, layer=1)

    coords, layer, out = tensor([0.5]), tensor([0], dtype=torch.int32), tensor([0])
    for value in range(12):
        with texprobe.Texture(tensor([[value], [100]]), "1d_layered", device=device) as texture:
            assert (read(texture, coords, layer, out).item(), out.item()) == (value + 100, value)
    with pytest.raises(ValueError, match="the texture is closed"):
        read(texture, coords, layer, out)


def test_compiled_resample(ramp, tensor, compile):
    compiled = compile(lambda shift: ramp.resample([[0.5, 0], [0, 1]], shift, (1, 2)) * 2, fullgraph=True)
    assert [compiled(tensor([x, 0])).tolist() for x in (0.75, 1.75)] == [[[20, 30]], [[40, 50]]]
    assert [compiled((x, 0)).tolist() for x in (0.75, 1.75, 1.25)] == [[[20, 30]], [[40, 50]], [[30, 40]]]


@pytest.mark.parametrize("mode", [None, "reduce-overhead"])
def test_a_compiled_graph_sees_its_own_writes_to_a_tensor_in_place(mode, tensor, device, compile):
    rows = tensor([[1] * 8, [2] * 8])
    texture = texprobe.Texture(rows[:, :3], "pitched_2d", device=device)

    def step(coords, data):
        before = texture.sample(coords)
        rows.add_(10)
        between = texture.sample(coords), texture.resample()[1, 2:]
        texture.upload(data)
        return torch.cat([before, *between, texture.sample(coords)])

    compiled = compile(step, fullgraph=True, **{} if device == "cpu" else {"mode": mode})
    for old in (2, 3, 4, 5):
        values = compiled(tensor([[2.5, 1.5]]), tensor([[old + 1] * 3] * 2))
        assert values.tolist() == [old, old + 10, old + 10, old + 1]
    assert rows[1].tolist() == [6] * 3 + [42] * 5


def test_no_private_name_of_torch_is_needed(ramp, tensor, monkeypatch):
    """They are only shortcuts, so this stands in for a torch that has none of them."""

    class Public(SimpleNamespace):
        def __getattr__(self, name):
            return SimpleNamespace() if name == "_C" else getattr(torch, name)

    forward = SimpleNamespace(unpack_dual=torch.autograd.forward_ad.unpack_dual)
    public = Public(autograd=SimpleNamespace(forward_ad=forward, graph=torch.autograd.graph))
    monkeypatch.setitem(_arrays.LIBRARIES, torch.Tensor, _arrays.Torch(public))
    assert ramp.sample(tensor([[1, 1]])).item() == ramp.sample(tensor([1, 1]), out=tensor(0)).item() == 10


def test_the_rest_runs_between_compiled_graphs(tensor, device, compile, recwarn):
    @compile
    def everything(data, indices):
        with texprobe.Texture(
            data * 2, "1d", device=device, build_mipmaps=True, normalized_coords=True
        ) as texture:
            texture.build_mipmaps()
            mean = texture.download(1, out=torch.empty_like(data[:1]))
        buffer = texprobe.Texture(data, "buffer", device=device)
        before = buffer.sample(indices)
        data.add_(1)
        temporary = texprobe.Texture(data, "1d", device=device).sample(indices.float())
        return torch.cat([mean, before, buffer.sample(indices), temporary])

    assert everything(tensor([1, 3]), tensor([1], dtype=torch.int32)).tolist() == [4, 3, 4, 4]
    assert not [warning for warning in recwarn if "texprobe" in str(warning.message)]


def test_compiling_hides_no_gradient(ramp, tensor, compile):
    coords, weight = tensor([[1, 1]], requires_grad=True), tensor(2, requires_grad=True)
    compile(lambda at: ramp.sample(at + 0))(coords).backward()
    assert coords.grad.tolist() == [[10, 0]]
    loss = compile(lambda at: (ramp.sample(at.detach()) * weight).sum(), fullgraph=True)(coords)
    ramp.upload(tensor([[0] * 4] * 2))  # so the backward pass may not sample again
    loss.backward()
    assert weight.grad.item() == 10
    learn = compile(lambda data: (ramp.upload(data), ramp.sample(coords.detach()))[1])
    learn(tensor([[3] * 4] * 2) * weight).backward()
    assert weight.grad.item() == 13


def test_cuda_graphs_of_the_compiler_on_gpu(gpu):
    texture = texprobe.Texture(torch.zeros(4, device="cuda"), "1d")

    @torch.compile(mode="reduce-overhead", fullgraph=True)
    def step(data, coords):
        texture.upload(data * 2)
        return texture.sample(coords) + 1

    for value in range(5):
        data = torch.arange(4.0, device="cuda") + value
        assert step(data, torch.full((1,), 2.5, device="cuda")).item() == 2 * (2 + value) + 1
    assert not torch._dynamo.utils.counters["inductor"]["cudagraph_skips"]


@pytest.mark.parametrize("made", ["before", "inside", "in place"])
def test_a_cuda_graph_replays_after_its_texture_is_dropped_on_gpu(made, gpu):
    data, coords = torch.zeros(1, 8, device="cuda"), torch.tensor([[2.5, 0.5]], device="cuda")
    texture = texprobe.Texture(data.clone(), "pitched_2d" if made == "in place" else "2d")
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        if made == "inside":
            texture = texprobe.Texture(data)
        else:
            texture.upload(data)
        values, moved = texture.sample(coords), texture.resample(offset=(1, 0))
    del texture
    texprobe.empty_cache()
    others = [torch.full((1, 8), -1.0, device="cuda") for _ in range(4)]
    textures = list(map(texprobe.Texture, others))
    for value in (10, 20):
        data.copy_(torch.arange(8) + value)
        graph.replay()
        assert (values.item(), moved[0, 0].item()) == (value + 2, value + 1)
    assert all((texture.download() == -1).all() for texture in textures)
    assert (torch.cat(others) == -1).all()
