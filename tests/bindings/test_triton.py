"""What Triton compiles the functions to. test_gpu_triton.py has what only a GPU shows."""

import contextlib
import re
import types

import covering
import dataflow
import numpy as np
import pytest
import texprobe.device
import toolchains
import triton_kernels
from texprobe import _triton_asm
from texprobe._lowering import Asm
from triton_kernels import device, load_module, tl, to_ptx, triton


def instructions(ptx):
    return re.findall(r"\b(?:tex|tld4|suld|sust|sured)\.\S+|\bcall\b", ptx)


@pytest.fixture
def compile_lines(tmp_path):
    """Of a kernel with a handle `h`, an address `out`, and blocks `i` of 64 integers and `x` of floats."""

    def compile_kernel(*lines, **options):
        start = ["@triton.jit\ndef kernel(h, out):", "i = tl.arange(0, 64)", "x = tl.load(out + i)"]
        module = load_module(tmp_path / "kernel.py", "\n    ".join([*start, *lines]), device=device)
        return to_ptx(module.kernel, "i32", "*fp32", **options)

    return compile_kernel


def test_every_function_is_the_catalogs_instruction_and_assembles(catalog, tmp_path):
    for kernel in covering.every_wrapper(catalog):
        module = load_module(
            tmp_path / f"{kernel.name}.py", triton_kernels.triton_source(kernel), device=device
        )
        ptx = to_ptx(getattr(module, kernel.name), "i64", num_warps=1)
        dataflow.check_kernel(triton_kernels.without_claims(ptx), kernel, catalog)
        toolchains.assemble(ptx, tmp_path, "-O0")


def test_every_case_of_every_function_is_the_catalogs_asm(catalog):
    """The test above compiles one case of most. These tables are the numbas' too."""
    asms = {each["id"]: re.sub(r"%(?=\d)", "$", each["asm"]) for each in catalog["instructions"]}
    for wrapper in catalog["wrappers"]:
        lowering, (step,) = getattr(texprobe.device, wrapper["name"][3:]).lowering, wrapper["steps"]
        ((*keys, _),) = lowering.steps
        assert [lowering.asms[key].text for key in keys] == [asms[name] for name in step["instructions"]]
        assert list(lowering.selector[1:]) == wrapper.get("selector", {}).get("cases", [])


def test_the_examples_fetch_is_inlined(tmp_path):
    example = load_module(toolchains.EXAMPLES / "python_triton.py")
    ptx = to_ptx(example.sample, "i32", "*fp32", "*fp32", "*fp32", "i32", 128)
    assert instructions(ptx) == ["tex.a2d.v4.f32.f32"]
    toolchains.assemble(ptx, tmp_path)


def test_the_manuals_kernel_compiles(root, tmp_path):
    manual = re.search(r"```python\n(.*?)```", (root / "docs/triton.md").read_text(), re.S)[1]
    ptx = to_ptx(
        load_module(tmp_path / "manual.py", manual).enlarge, "i32", "i32", "i32", "i32", 16, num_warps=8
    )
    assert instructions(ptx) == ["tld4.r.2d.v4.f32.f32"] * 4 + ["sust.b.2d.b32.trap"]
    toolchains.assemble(ptx, tmp_path)


def test_blocks_broadcast_and_a_selector_may_vary(compile_lines, tmp_path):
    ptx = compile_lines(
        "a = device.tex2Dgather_float(h, x[:, None], tl.arange(0, 2), comp=i[:, None], mask=x[:, None] > 0)",
        "tl.static_assert(a.shape[0] == 64 and a.shape[1] == 2)",
        "device.surf1DAdd_uint(tl.sum(a, 1).to(tl.int64), h, 4 * i, mode=i)",
    )
    assert set(instructions(ptx)) == {
        *(f"tld4.{channel}.2d.v4.f32.f32" for channel in "rgba"),
        *(f"sured.b.add.1d.u32.{mode}" for mode in ("zero", "clamp", "trap")),
    }
    toolchains.assemble(ptx, tmp_path)


def test_the_writes_of_a_kernel_share_their_memory(compile_lines, tmp_path):
    ptx = compile_lines("for k in tl.static_range(60):", "    device.surf2Dwrite_float(x, h, 4 * i, k)")
    assert len(instructions(ptx)) == 60
    assert "1024 bytes smem" in toolchains.assemble(ptx, tmp_path, "-v", "-O0").stderr


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("tex2DLayered_float(h, 0, 0, x)", "layer is fp32. Pass a whole number"),
        ("tex2DLayered_float(h, 0, 0, 0.5)", "layer is 0.5. Pass a whole number"),
        ("tex2D_float(out, x, x)", "texture is pointer<fp32>. Pass a whole number"),
        ("tex2DGrad_float(h, 0, 0, (1, 2, 3), (1, 2))", "dPdx is a tuple of 3. Pass a tuple of 2 numbers"),
        ("tex2D_float(h, x)", r"tex2D_float\(texture, x, y\): missing a required argument: 'y'"),
        ("tex2D_float(h, x, x, mask=i)", "the mask is int32. Pass a comparison"),
        ("tex2D_float(h, x, tl.arange(0, 32))", r"y has the shape \[32\], and the others \[64\]"),
    ],
)
def test_a_wrong_argument_is_named(call, message, compile_lines):
    with pytest.raises(triton.CompilationError, match=message):
        compile_lines(f"device.{call}")


def test_a_write_from_a_cluster_is_refused(compile_lines):
    with pytest.raises(triton.CompilationError, match="a write needs num_ctas=1"):
        compile_lines("device.surf1Dwrite_float(x, h, 4 * i)", arch=90, num_ctas=2)


def test_a_call_on_the_host_is_refused():
    with pytest.raises(TypeError, match="Call it from a @triton.jit function"):
        device.tex1D_float(1, 0.5)
    with pytest.raises(TypeError, match="is not a device function"):
        device.for_blocks(tl.load)


def test_a_kernel_is_compiled_again_when_its_function_has_changed(tmp_path):
    def key_with(function):
        source = "@triton.jit\ndef kernel(h):\n    fetch(h, 0.5)"
        return load_module(tmp_path / "kernel.py", source, fetch=function).kernel.cache_key

    from texprobe.device import tex1D_float, tex1D_int

    changed = device.for_blocks(tex1D_float)
    changed.lowering = tex1D_int.lowering
    assert key_with(device.tex1D_float) == key_with(device.for_blocks(tex1D_float)) != key_with(changed)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("dp4a.s32.s32 $0, $1, $1, 0;", None),
        ("{ ld.volatile.b32 $0, [$1]; } // not st.b32 [$1]", None),
        ("atom.add.u32 $0, [$1], 1;", "change memory"),
        ("ld.b32 $0, [$1]; /* no ld. here */ st.b32 [$1], 0;", "change memory"),
        ("shfl.sync.down.b32 $0, $1, 1, 31, -1;", "threads"),
        ("activemask.b32 $0;", "threads"),
    ],
)
def test_an_asm_with_a_result_may_only_read(text, reason):
    found = _triton_asm.objection(Asm(text, "=r,l", volatile=True, convergent=True))
    assert reason in found if reason else found is None


@pytest.fixture
def warm_up(monkeypatch, tmp_path):
    """Launches as far as the compiled kernel, with a stand-in for the driver."""
    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path))

    def compile_kernel(source, *arguments, arch=80, **keywords):
        target = triton_kernels.GPUTarget("cuda", arch, 32)
        driver = types.SimpleNamespace(
            get_current_device=lambda: 0, get_current_stream=lambda _: 0, get_current_target=lambda: target
        )
        monkeypatch.setattr(triton.runtime.driver, "_active", driver)
        kernel = load_module(tmp_path / "kernel.py", f"@triton.jit\n{source}", device=device).kernel
        return kernel.warmup(*arguments, grid=(1,), enable_fp_fusion=True, **keywords)

    return compile_kernel


def test_a_launch_takes_a_textures_handle(warm_up):
    source = (
        "def kernel(a, b, c):\n    device.surf1Dwrite_int(device.texWidth(a), b, device.texWidth(c[1][0]))"
    )
    compiled = warm_up(source, np.uint64(3), b=np.uint64(2**63 + 3), c=(0.5, (np.uint64(2**40),)))
    assert list(compiled.src.signature.values()) == ["i32", "u64", ("fp32", ("i64",))]


@pytest.mark.parametrize("is_in_the_loop", [True, False])
def test_a_write_from_specialized_warps_is_refused(is_in_the_loop, warm_up):
    if is_in_the_loop and triton.__version__.startswith("3.6."):
        pytest.skip("this Triton fails to compile such a loop")
    source = f"""def kernel(surface, matrix, count):
    tiles = tl.make_tensor_descriptor(matrix, [4096, 64], [64, 1], [64, 64])
    total = tl.zeros((64, 64), tl.float32)
    for at in tl.range(count, warp_specialize=True):
        total = tl.dot(tiles.load([64 * at, 0]), tiles.load([64 * at + 64, 0]), total)
    {"    " * is_in_the_loop}device.surf1DAdd_int(total.to(tl.int32), surface, 0)"""
    compiled = warm_up(source, 3, triton.MockTensor(tl.float16), 7, arch=100)
    assert "ttg.warp_specialize" in compiled.asm["ttgir"]
    refusal = pytest.raises(TypeError, match="kernel writes to a surface from specialized warps")
    with refusal if is_in_the_loop else contextlib.nullcontext():
        triton.knobs.runtime.kernel_load_start_hook(None, None, "kernel", compiled.metadata_group, "")


def test_a_copy_of_a_functions_source_is_the_function(tmp_path):
    """As torch.compile copies it."""
    for function in (device.tex2D_float, device.cubic2D_float):
        copy = load_module(
            tmp_path / f"{function.__name__}.py", f"@triton.constexpr_function\n{function.src}"
        )
        assert getattr(copy, function.__name__).cache_key == function.cache_key
