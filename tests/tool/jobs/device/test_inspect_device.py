"""`inspect` and `list` on the device functions that are no texture calls."""

import json
import re

import pytest

ADDED = r"""
static inline __device__ unsigned __shiny(unsigned x) {
    unsigned result;
    asm("bfind.u32 %0, %1;" : "=r"(result) : "r"(x));
    return result;
}
static inline __device__ void __pause() { __syncthreads(); }
template <class T> __device__ T __generic(T x);
struct __fixed {
    int bits;
    __device__ __fixed(int x) : bits(x >> 3) {}
    __device__ operator long long() const { return 5ll * bits; }
};
"""


def test_a_bare_name_lists_its_overloads(inspect):
    calls = {entry["call"]: entry for entry in inspect("__shfl_down_sync")["calls"]}
    assert len(calls) >= 12
    assert {entry["opcodes"][0] for entry in calls.values()} == {"shfl.sync.down.b32"}
    assert calls["__shfl_down_sync(unsigned int, __half2, unsigned int, int)"]["header"] == "cuda_fp16.h"


@pytest.mark.parametrize(
    ("typed", "chosen"),
    [
        ("__shfl_down_sync(unsigned, float, unsigned, int)", "float"),
        ("__shfl_down_sync(0xffffffff, 1.0, 16)", "double"),
        ("__shfl_down_sync(mask, (unsigned long)v, 1)", "unsigned long"),
        ("__shfl_down_sync(unsigned mask, half2 v, unsigned delta)", "__half2"),
        ("__shfl_down_sync(~0u, short, 1)", "int"),
        ("float other = __shfl_down_sync(mask, sum, offset);", "float"),
        ("sum += 2 * __shfl_down_sync(mask, 1ull, 1); // add", "unsigned long long"),
        ("__shfl_down_sync<half>", "__half"),
    ],
)
def test_argument_types_pick_one(inspect, typed, chosen):
    assert inspect(typed)["call"].split(", ")[1] == chosen


def test_a_default_argument_becomes_a_constant_operand(inspect):
    answer = inspect("__shfl_down_sync(mask, 1.0f, 1)")
    assert answer["operations"] == [
        {"kind": "intrinsic", "name": "llvm.nvvm.shfl.sync.down.f32", "constants": ["operand 3 = i32 31"]}
    ]
    assert (answer["min_arch"], answer["nvcc"]["opcodes"]) == (0, ["shfl.sync.down.b32"])


@pytest.mark.parametrize(
    ("call", "kind", "opcode"),
    [
        ("__shfl_down_sync(mask, half2, 1, 32)", "asm", "shfl.sync.down.b32"),
        ("__ldg(const float *)", "instruction", "ld.global.nc.b32"),
        ("sqrtf", "libdevice", "call.uni"),
    ],
)
def test_the_ir_can_be_pasted(inspect, llvm, call, kind, opcode):
    answer = inspect(call)
    assert kind in {operation["kind"] for operation in answer["operations"]}
    assert opcode in llvm("llc", "-mtriple=nvptx64-nvidia-cuda", "-mcpu=sm_90", input=answer["llvm_ir"])


def test_nvccs_ptx_stands_beside_clangs_where_they_differ(texprobe):
    assert re.search(r"sqrt\.approx\.f32 .* sqrt\.rn\.f32 ", texprobe("inspect", "sqrtf").stdout)


def test_a_call_that_only_nvcc_has_and_its_oldest_gpu(inspect, run, cuda_home, save):
    answer = inspect("__stcs(float *, float)")
    assert (answer["llvm_ir"], answer["opcodes"]) == (None, ["st.global.cs.f32"])
    assert inspect("__reduce_or_sync")["min_arch"] == 80
    source = save("__global__ void k(unsigned *o) { *o = __reduce_or_sync(~0u, *o); }", "k.cu")
    assert run(
        cuda_home / "bin/nvcc", "-cubin", "-arch=sm_75", source, cwd=source.parent, status=None
    ).returncode


def test_a_built_in_variable(inspect):
    assert inspect("blockIdx.y")["llvm"] == ["llvm.nvvm.read.ptx.sreg.ctaid.y"]


def test_mistakes(texprobe):
    assert "Did you mean gridDim.x or" in texprobe("inspect", "gridDim", status=2).stderr
    assert "Did you mean __shfl_down_sync?" in texprobe("inspect", "__shfl_dwn_sync", status=2).stderr
    assert "float var" in texprobe("inspect", "__shfl_down_sync(mask, float2, 1)", status=2).stderr
    assert 'closing ")"' in texprobe("inspect", "__shfl_down_sync(mask, 1", status=2).stderr
    assert "no file" in texprobe("inspect", "notes.txt", status=2).stderr
    assert (
        "returns 0 for a texture object" in texprobe("inspect", "txq.num_mipmap_levels.b32", status=2).stderr
    )


def test_an_added_function_appears_and_leads_back(texprobe, inspect, small_toolkit):
    toolkit = ["--cuda-path", small_toolkit(ADDED)]
    assert inspect("__shiny", *toolkit)["operations"][0]["asm"] == "bfind.u32 %0, %1;"
    assert [entry["call"] for entry in inspect("bfind.u32", *toolkit)["calls"]] == ["__shiny(unsigned int)"]
    listed = json.loads(texprobe("list", "bar.s", "--json", *toolkit).stdout)["calls"]
    assert [entry["call"] for entry in listed] == ["__pause()"]
    assert "__pause()" in texprobe("inspect", listed[0]["llvm"][0], "--cuda-path", toolkit[1]).stdout
    calls = {
        entry["call"]: entry
        for entry in json.loads(texprobe("list", "--all", "--json", *toolkit).stdout)["calls"]
    }
    assert calls["__fixed(int)"]["opcodes"] == ["shr.s32"]
    assert calls["operator long long(__fixed)"]["opcodes"] == ["mul.wide.s32"]
    assert "(__fixed object)" in texprobe("inspect", "operator  long long(1, 2)", *toolkit, status=2).stderr
    assert "it is a template" in texprobe("inspect", "__generic", *toolkit, status=2).stderr

    small_toolkit(ADDED.replace("bfind.u32", "brev.b32"))
    assert inspect("__shiny", *toolkit)["opcodes"] == ["brev.b32"]
