"""The removed names beside references, as far as a compiler shows them. restored.cu runs them on a GPU."""

import ctypes
import re
from pathlib import Path

import pytest

HERE = Path(__file__).parent
PYTHON_MODULE = """
extern "C" {
#include <texprobe/legacy.h>
texture<float, cudaTextureType2D> wind;
__global__ void probe(float *out) { *out = saturate(tex2D(wind, 0.5f, 0.5f)) + __any(*out > 0); }
}
"""


@pytest.fixture(scope="module")
def host(run, cuda_home):
    def call(language, *flags, source, **options):
        warnings = ["-Wall", "-Wextra", "-pedantic", "-Werror"]
        toolkit = ["-isystem", cuda_home / "include"]
        return run("cc", "-x", language, *warnings, *flags, *toolkit, "-", input=source, **options)

    return call


def test_a_program_that_defines_the_names_gets_its_own(run, launcher, cuda_home, strict, tmp_path):
    run(launcher, cuda_home / "bin/nvcc", "-c", *strict, HERE / "own_names.cu", cwd=tmp_path)


@pytest.mark.parametrize("language", ["c", "c++"])
def test_device_properties_keep_their_layout_and_name(run, host, automatic, tmp_path, language):
    source = """
        #include <cuda_runtime_api.h>
        #include <stdio.h>
        int major(struct cudaDeviceProp *device) { return device->major; }
        #define AT(field) (int)offsetof(struct cudaDeviceProp, field)
        int main(void) { printf("%d %d", (int)sizeof(struct cudaDeviceProp), AT(reservedSharedMemPerBlock)); }
    """
    seen = []
    for flags in ([], automatic):
        host(language, *flags, "-o", tmp_path / "a", source=source)
        seen.append(
            (run(tmp_path / "a").stdout, re.findall(r"\w*major\w*", run("nm", tmp_path / "a").stdout))
        )
    assert seen[0] == seen[1]


@pytest.mark.parametrize("language", ["c", "c++"])
def test_three_arguments_create_a_context_with_the_drivers_old_call(host, automatic, language):
    source = "#include <cuda.h>\nint f(CUcontext *context) { return cuCtxCreate(context, 0, 0); }\n"
    assert re.findall(r"cuCtxCreate\w*", host(language, *automatic, "-S", "-o-", source=source).stdout) == [
        "cuCtxCreate_v2"
    ]


def test_without_its_macro_the_folder_leaves_the_runtime_alone(host, automatic):
    source = "#include <cuda_runtime.h>\nint textureReference, cudaBindTexture;\n"
    host("c++", *automatic[1:], "-fsyntax-only", source=source)


def test_the_header_works_inside_extern_c(run, cuda_home, includes, tmp_path):
    (tmp_path / "module.cu").write_text(PYTHON_MODULE)
    done = run(cuda_home / "bin/nvcc", "-ptx", "-arch=sm_75", *includes, "module.cu", "-o", "-", cwd=tmp_path)
    assert all(text in done.stdout for text in (".texref wind;", ".entry probe(", "vote.sync.any"))
    assert "since Volta" in done.stderr


def test_nvrtc_compiles_references(cuda_home, includes):
    library = next(cuda_home.glob("lib*/libnvrtc.so.*"), None)
    if not library:
        pytest.skip("this toolkit has no NVRTC")
    nvrtc, program, text = ctypes.CDLL(library), ctypes.c_void_p(), ctypes.create_string_buffer(1 << 16)
    options = [option.encode() for option in includes]
    source = PYTHON_MODULE + "surface<void, 2> canvas; __global__ void w() { surf2Dwrite(1, canvas, 0, 0); }"
    nvrtc.nvrtcCreateProgram(ctypes.byref(program), source.encode(), b"module.cu", 0, None, None)
    status = nvrtc.nvrtcCompileProgram(program, len(options), (ctypes.c_char_p * len(options))(*options))
    (nvrtc.nvrtcGetProgramLog if status else nvrtc.nvrtcGetPTX)(program, text)
    assert all(line in text.value.decode() for line in (".texref wind;", ".surfref canvas;"))


@pytest.mark.parametrize(("wish", "status", "lines"), [("", 0, 1), ("quiet", 0, 0), ("abort", -6, 1)])
def test_a_failure_that_nobody_reads_is_shown_once(run, unread_failure, wish, status, lines):
    said = run(unread_failure, env={"TEXPROBE_LEGACY_FAILURES": wish}, status=status).stderr
    assert len(said.splitlines()) == said.count("texprobe: cudaBindTexture: ") == lines


@pytest.fixture(scope="module")
def unread_failure(run, launcher, cuda_home, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unread")
    body = "for (int round = 0; round < 3; round++) cudaBindTexture(0, 0, 0, 0, 4);"
    (folder / "a.c").write_text(f"#include <cuda_runtime_api.h>\nint main(void) {{ {body} }}\n")
    libraries = next(cuda_home.glob("lib*/libcudart_static.a")).parent
    run(
        launcher,
        "cc",
        "a.c",
        f"-I{cuda_home}/include",
        f"-L{libraries}",
        "-lcudart_static",
        "-lrt",
        cwd=folder,
    )
    return folder / "a.out"
