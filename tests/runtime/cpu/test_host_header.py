"""<texprobe/host.h> as a user's compiler sees it, and what it says when a call is wrong."""

import re
import signal
from pathlib import Path

import pytest

STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror"]
NO_GPU = {"CUDA_VISIBLE_DEVICES": "-1"}


@pytest.fixture(scope="module")
def includes(root):
    return [f"-I{root}/generated/include", f"-I{root}/src/runtime/include"]


@pytest.fixture(scope="module")
def libraries(build):
    sanitized = "TEXPROBE_SANITIZE:BOOL=ON" in (build / "CMakeCache.txt").read_text()
    return [f"-L{build}", "-ltexprobe", f"-Wl,-rpath,{build}", *["-fsanitize=address,undefined"] * sanitized]


@pytest.fixture(scope="module")
def no_toolkit(run):
    """gcc's own folders, less those into which a toolkit was installed."""
    listing = run("gcc", "-E", "-v", "-xc", "-", input="", env={"LC_ALL": "C"}).stderr
    folders = re.search(r"<\.\.\.> search starts here:\n(.*)End of search", listing, re.S)[1].splitlines()
    paths = [Path(folder.strip()) for folder in folders]
    needed = [path for path in paths if (path / "stdio.h").exists() or not (path / "vector_types.h").exists()]
    return ["-nostdinc", *(f"-isystem{path}" for path in needed)]


@pytest.fixture(scope="module")
def mistakes(run, no_toolkit, includes, libraries, tmp_path_factory):
    """Built by gcc alone, with no CUDA header or library."""
    program = tmp_path_factory.mktemp("host") / "mistakes"
    run(
        "gcc",
        "-std=c99",
        *STRICT,
        *no_toolkit,
        *includes,
        Path(__file__).with_name("mistakes.c"),
        "-o",
        program,
        *libraries,
    )
    return program


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (
            "beyond",
            "tp_surf2Dread_float: a GPU would trap here. The access of 4 bytes at x = 16, y = 2 is out of "
            "range, and the boundary mode is TP_BOUNDARY_TRAP. The surface has 4 x 3 x 1 texels of 4 bytes, "
            "and x counts bytes.",
        ),
        (
            "above",
            "tp_surf2Dwrite_float: a GPU would trap here. The access of 4 bytes at x = 0, y = -1 is out of",
        ),
        ("layer", "at x = 4, y = 1, layer = 2 is out of range"),
        (
            "misaligned",
            "tp_surf2DAdd_int: a GPU would trap here. The access of 4 bytes at x = 1, y = 0 is not aligned",
        ),
        ("gpu", "tp_tex2D_float: the handle 0x1 is a GPU's, or none at all, and this call runs on the CPU"),
        (
            "zero",
            "the handle is 0. Pass what tp_texture_surface returns for a texture that is on_cpu and writable",
        ),
        ("destroyed", "tp_tex2D_float: the texture of this handle has been destroyed"),
        ("replaced", "tp_tex2D_float: the texture of this handle has been destroyed"),
        ("surface", "the handle is a surface's. Pass what tp_texture_handle returns"),
        ("shape", "tp_tex3D_float: the texture's shape is TP_SHAPE_2D"),
        ("row", "tp_tex1DOffset_float4: the texture's shape is TP_SHAPE_2D"),
        ("buffer", "tp_tex1Dfetch_float: the texture's shape is TP_SHAPE_2D"),
    ],
)
def test_a_wrong_call_stops_with_its_reason(run, mistakes, mistake, message):
    done = run(mistakes, mistake, status=-signal.SIGABRT, env=NO_GPU)
    assert message in done.stderr
    assert done.stdout == "before\n"


def test_every_wrapper_has_a_body(root, catalog):
    text = "".join(path.read_text() for path in (root / "generated/include/texprobe/host").iterdir())
    assert set(re.findall(r"^TP_INLINE .*?(\w+)\(", text, re.M)) == {
        each["name"] for each in catalog["wrappers"]
    }


def test_it_takes_the_place_of_the_device_headers(run, includes, cuda_home):
    headers = ["texprobe/host.h", "texprobe/device/fetch.h", "texprobe/device.hpp", "cuda_runtime_api.h"]
    source = "".join(f"#include <{name}>\n" for name in headers)
    source += "float4 fetch(tp_handle texture) { return tp::tex1D<float4>(texture, 1); }\n"
    flags = ["-std=c++11", *STRICT, *includes, "-isystem", cuda_home / "include", "-xc++", "-S", "-o-", "-"]
    assert "tp_cpu_execute" in run("g++", *flags, input=source).stdout


def test_it_says_that_it_must_come_first(run, includes):
    source = "#include <texprobe/device/base.h>\n#include <texprobe/host.h>\n"
    assert (
        "Include <texprobe/host.h> before" in run("gcc", *includes, "-E", "-", input=source, status=1).stderr
    )


def test_the_manuals_programs_give_the_values_that_it_quotes(run, root, build):
    folder, manual = build / "tests/runtime/cpu", (root / "docs/cpu.md").read_text()
    # The fractions 0.3 and 0.1 round to 77 and 26 256ths.
    assert run(folder / "example_without_gpu", env=NO_GPU).stdout == f"{10 + (10 * 77 + 20 * 26) / 256}\n"
    assert "15.0390625" in manual
    # Texels 1, 256 and 289 get the weights 69, 18 and 8.
    value = float(run(folder / "example_both_sides", env=NO_GPU).stdout.split()[-1])
    assert value == pytest.approx((69 + 256 * 18 + 289 * 8) / 256, abs=1e-7)
    examples = "".join(
        (root / "docs/examples" / name).read_text() for name in ("without_gpu.c", "both_sides.cu")
    )
    blocks = re.findall(r"```c(?:uda)?\n(.*?)```", manual, re.S)
    assert blocks and all(block in examples for block in blocks)


PROBE = """
#include <cuda_fp16.h>
__device__ int lane() { int n; asm("mov.u32 %0, %%laneid;" : "=r"(n)); return n; }
__device__ float texel_at(cudaTextureObject_t image, float y, float x, int unused) {
    return tex2D<float>(image, x, y);
}
__device__ __half as_half(cudaTextureObject_t image, int x) {
    return __ushort_as_half(tex1Dfetch<unsigned short>(image, x));
}
__device__ float compared(cudaTextureObject_t image, float x, float depth) {
    float r, g, b, a;
    asm("tex.2d.v4.f32.f32 {%0, %1, %2, %3}, [%4, {%5, %5}], %6;"
        : "=f"(r), "=f"(g), "=f"(b), "=f"(a) : "l"(image), "f"(x), "f"(depth));
    return r;
}
__device__ float shifted(cudaTextureObject_t image, int x) {
    float r, g, b, a;
    asm("tex.2d.v4.f32.s32 {%0, %1, %2, %3}, [%4, {%5, %5}], {%5, %5};"
        : "=f"(r), "=f"(g), "=f"(b), "=f"(a) : "l"(image), "r"(x));
    return r;
}
"""


def test_a_users_wrapper_runs_or_is_refused_where_it_is_called(run, texprobe, root, libraries, tmp_path):
    (tmp_path / "mine.cu").write_text(PROBE)
    texprobe("generate", "--out", tmp_path / "out", "--only", "host", "--probe", tmp_path / "mine.cu")
    example = (root / "docs/examples/without_gpu.c").read_text()
    original = "tp_tex2D_float(tp_texture_handle(texture), 0.8F, 0.6F)"
    flags = [
        *STRICT,
        f"-I{tmp_path}/out/include",
        f"-I{root}/src/runtime/include",
        "-o",
        tmp_path / "program",
    ]

    def build_with(calls, status):
        return run(
            "gcc", *flags, "-xc", "-", *libraries, input=example.replace(original, calls), status=status
        )

    assert original in example
    build_with("tp_texel_at(tp_texture_handle(texture), 0.5F, 1.5F, 0)", 0)
    assert run(tmp_path / "program").stdout == "20\n"
    errors = build_with("(float)tp_lane() + tp_compared(0, 0, 0) + tp_shifted(0, 0)", 1).stderr
    assert re.findall(r"call to .(\w+). declared.*software texture unit cannot run", errors) == [
        "tp_lane",
        "tp_compared",
        "tp_shifted",
    ]
