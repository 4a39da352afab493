"""__half and __half2 in device.hpp, and its answer to a type that a call does not have."""

import re

import pytest
import toolchains
from toolchains import ROOT

INCLUDES = [f"-I{ROOT}/{folder}/include" for folder in ("generated", "src/runtime")]


@pytest.fixture
def nvcc(run, tmp_path):
    def compile_kernel(statement, status=0):
        source = "#include <texprobe/device.hpp>\n#include <cuda_fp16.h>\n"
        source += f"__global__ void k(tp_handle t, __half *a, __half2 *b, float3 *c) {{ {statement}; }}"
        (tmp_path / "k.cu").write_text(source)
        flags = ["-std=c++11", "-D__CUDA_NO_HALF_CONVERSIONS__", "-Werror=all-warnings", "-ptx", "-o", "-"]
        flags += [f"-arch={toolchains.ARCH}"]
        return run(toolchains.cuda_tool("nvcc"), *INCLUDES, *flags, "k.cu", cwd=tmp_path, status=status)

    return compile_kernel


def test_a_half_is_converted_only_where_the_hardware_converts(nvcc):
    calls = {
        "a[0] = tp::tex2D<__half>(t, 1, 2)": "tex.2d.v4.f32.f32 cvt.rn.f16.f32",
        "b[0] = tp::tex1DHalf<__half2>(t, 1)": "tex.1d.v4.f16.f32",
        "tp::surf1Dread(a + 1, t, 0)": "suld.b.1d.b16.trap",
        "tp::surf1Dwrite(b[1], t, 0)": "sust.b.1d.v2.b16.trap",
        "tp::surf1DwriteFormatted(a[2], t, 0)": "cvt.f32.f16 sust.p.1d.b32.trap",
    }
    ptx = nvcc(";".join(calls)).stdout
    assert re.findall(r"\b(?:tex\.|su\w+\.|cvt\.\S*f16)\S*", ptx) == " ".join(calls.values()).split()


@pytest.mark.parametrize(
    ("statement", "advice"),
    [
        ("*c = tp::tex2D<float3>(t, 1, 2)", 'float, float1/2/4, __half, __half2"'),
        ("tp::surf1Dwrite(*c, t, 0)", "longlong1/2, "),
        ("tp::surf1DAdd(*a, t, 0)", 'Use one of: int, unsigned, unsigned long long"'),
    ],
)
def test_a_type_that_a_call_lacks_is_one_error_with_advice(statement, advice, nvcc):
    said = nvcc(statement, status=1).stderr
    assert advice in said.splitlines()[0]
    assert "1 error detected" in said
