"""<texprobe/filter.h> under each compiler that the wrappers support. nvcc and gcc build filter.c's test."""

import ctypes
import re
import shutil

import pytest

BODY = """{
    float2 slope;
    out[0] = tp_linear2DDeriv_float(texture, out[1], out[2], &slope) + slope.y;
    out[1] = tp_cubicVolume_float(texture, out[1], out[2], out[3], TP_CUBIC_BSPLINE);
}
"""
PLAIN = "#include <texprobe/filter.h>\nvoid filter(tp_handle texture, float *out)" + BODY
KERNEL = PLAIN.replace("void", "__attribute__((global)) void")


@pytest.fixture(scope="module")
def includes(root):
    return [f"-I{root}/generated/include", f"-I{root}/src/runtime/include"]


def check_gathers(ptx):
    assert (
        sorted(re.findall(r"\b(?:tld4|tex)\.\S+", ptx))
        == ["tld4.r.2d.v4.f32.f32"] + ["tld4.r.a2d.v4.f32.f32"] * 16
    )


@pytest.mark.parametrize("language", ["c", "cuda"])
def test_clang(run, includes, language):
    clang = shutil.which("clang-22") or shutil.which("clang") or pytest.skip("there is no clang")
    source, flags = {
        "c": (PLAIN, ["--target=nvptx64", "-march=sm_75", "-std=c11"]),
        "cuda": (
            KERNEL,
            [
                "--cuda-device-only",
                "--cuda-gpu-arch=sm_75",
                "-nocudainc",
                "-nocudalib",
                "-Wno-unknown-cuda-version",
            ],
        ),
    }[language]
    flags += ["--cuda-feature=+ptx80"]  # a clang that finds no toolkit asks for a PTX too old for the GPU
    check_gathers(
        run(
            clang,
            "-x",
            language,
            *flags,
            *includes,
            "-Wall",
            "-Werror",
            "-O2",
            "-S",
            "-o-",
            "-",
            input=source,
        ).stdout
    )


def test_nvrtc(includes, cuda_home):
    nvrtc = ctypes.CDLL(
        str(next(cuda_home.glob("lib*/libnvrtc.so*"), None) or pytest.skip("there is no NVRTC"))
    )
    program, text = ctypes.c_void_p(), ctypes.create_string_buffer(1 << 20)
    source = PLAIN.replace("void", "__global__ void").encode()
    nvrtc.nvrtcCreateProgram(ctypes.byref(program), source, b"filter.cu", 0, None, None)
    failed = nvrtc.nvrtcCompileProgram(
        program, 2, (ctypes.c_char_p * 2)(*(flag.encode() for flag in includes))
    )
    (nvrtc.nvrtcGetProgramLog if failed else nvrtc.nvrtcGetPTX)(program, text)
    assert not failed, text.value.decode()
    check_gathers(text.value.decode())
