"""device.h and device.hpp under each compiler. `texprobe verify` compares them with the builtins."""

import ctypes
import re
import shutil

import pytest

CLANG = shutil.which("clang-22") or shutil.which("clang")
WARNINGS = ["-Wall", "-Wextra", "-Wconversion", "-Werror"]
C_NAMES = {
    "schar": "signed char",
    "uchar": "unsigned char",
    "ushort": "unsigned short",
    "uint": "unsigned",
    "longlong": "long long",
    "ulonglong": "unsigned long long",
    "texture": "unsigned long long",
    "surface": "unsigned long long",
}


def c_name(name):
    return C_NAMES.get(name, name)


@pytest.fixture(scope="module")
def include(root):
    return f"-I{root}/generated/include"


@pytest.fixture(scope="module")
def every_wrapper(catalog, too_new):
    """Kernels that call every wrapper, with arguments that are known only at run time."""
    calls = []
    for wrapper in catalog["wrappers"]:
        if too_new & set(wrapper["steps"][0]["instructions"]):
            continue
        types = [c_name(p["type"]).replace("bool", "tp_bool") for p in wrapper["parameters"]]
        call = f"{wrapper['name']}({', '.join(f'*({t} *)in[{i}]' for i, t in enumerate(types))})"
        result = "" if wrapper["result"] == "void" else f"*({c_name(wrapper['result'])} *)in[{len(calls)}] = "
        calls.append(f"{result}{call};")
    kernels = [
        f"KERNEL void k{at}(void **in) {{\n{chr(10).join(calls[at : at + 20])}\n}}"
        for at in range(0, len(calls), 20)
    ]
    return "#include <texprobe/device.h>\n" + "\n".join(kernels) + "\n"


@pytest.fixture
def assembles(run, catalog, too_new, tmp_path):
    def check(ptx):
        assert {i["id"] for i in catalog["instructions"] if i["opcode"] + " " not in ptx} == too_new
        (tmp_path / "all.ptx").write_text(ptx)
        assert run("ptxas", "-arch=sm_90", "-O0", "all.ptx", cwd=tmp_path).stderr == ""

    return check


@pytest.fixture
def clang_cuda(cuda_home, root):
    flags = ["-x", "cuda", "--cuda-gpu-arch=sm_90", "-nocudalib", "-Wno-unknown-cuda-version"]
    flags += ["-Xclang", "-target-sdk-version=12.0"]  # else <<<>>> fails with a toolkit newer than clang
    return [CLANG, *flags, f"--cuda-path={cuda_home}", "-idirafter", root / "probes/shims/missing"]


@pytest.fixture
def nvcc(run, include, tmp_path):
    def compile_source(source, *flags, status=0):
        (tmp_path / "in.cu").write_text(source)
        argv = ["-arch=sm_90", "-Werror=all-warnings", "-Xcompiler=" + ",".join(WARNINGS), include, *flags]
        done = run("nvcc", *argv, "in.cu", "-o", "out", cwd=tmp_path, status=status)
        return done.stderr if status else tmp_path / "out"

    return compile_source


def test_nvcc(nvcc, every_wrapper, assembles):
    assembles(nvcc(every_wrapper, "-DKERNEL=__global__", "-ptx").read_text())


def test_clang_cuda(run, clang_cuda, include, every_wrapper, assembles):
    flags = [*WARNINGS, include, "-DKERNEL=__global__"]
    run(*clang_cuda, *flags, "--cuda-host-only", "-fsyntax-only", "-", input=every_wrapper)
    assembles(
        run(*clang_cuda, *flags, "--cuda-device-only", "-O1", "-S", "-o-", "-", input=every_wrapper).stdout
    )


def test_plain_c(run, include, every_wrapper, assembles):
    flags = ["--target=nvptx64-nvidia-cuda", "-march=sm_90", "-std=c99", "-pedantic", *WARNINGS, include]
    flags += ["--cuda-feature=+ptx84"]
    kernel = "-DKERNEL=__attribute__((nvptx_kernel))"
    assembles(run(CLANG, *flags, kernel, "-O1", "-S", "-o-", "-xc", "-", input=every_wrapper).stdout)


def test_nvrtc(cuda_home, include, every_wrapper, assembles):
    libraries = sorted(cuda_home.glob("lib*/libnvrtc.so*"))
    if not libraries:
        pytest.skip("the toolkit has no NVRTC")
    nvrtc = ctypes.CDLL(libraries[0])
    program, size = ctypes.c_void_p(), ctypes.c_size_t()
    source = (
        every_wrapper
        + "#include <texprobe/device.hpp>\nKERNEL void one(int *x) { *x = tp::tex1D<int>(1, 2); }"
    )
    assert nvrtc.nvrtcCreateProgram(ctypes.byref(program), source.encode(), b"all.cu", 0, None, None) == 0
    flags = (ctypes.c_char_p * 3)(b"-arch=compute_90", include.encode(), b"-DKERNEL=__global__")
    status = nvrtc.nvrtcCompileProgram(program, 3, flags)

    def fetch(what):
        getattr(nvrtc, f"nvrtcGet{what}Size")(program, ctypes.byref(size))
        text = ctypes.create_string_buffer(size.value)
        getattr(nvrtc, f"nvrtcGet{what}")(program, text)
        return text.value.decode()

    assert (status, fetch("ProgramLog")) == (0, "")
    assembles(fetch("PTX"))


EFFECTS = """#include <texprobe/device.h>
extern "C" __global__ void again(tp_handle s, int *out) {
    out[0] = tp_surf1Dread_int(s, 0, TP_BOUNDARY_TRAP);
    tp_surf1Dwrite_int(6, s, 0, TP_BOUNDARY_TRAP);
    out[1] = tp_surf1Dread_int(s, 0, TP_BOUNDARY_TRAP);
}
extern "C" __global__ void unused(tp_handle t) { (void)tp_tex2D_float4(t, 1, 2); }
"""


def test_a_surface_is_read_again_and_ptxas_drops_an_unused_fetch(
    nvcc, run, clang_cuda, include, machine_code
):
    clang = run(*clang_cuda, include, "--cuda-device-only", "-O2", "-S", "-o-", "-", input=EFFECTS).stdout
    for ptx in (clang, nvcc(EFFECTS, "-ptx").read_text()):
        assert re.findall(r"\b(suld|sust|tex)\.", ptx) == ["suld", "sust", "suld", "tex"]
    code = machine_code(nvcc(EFFECTS + 'extern "C" __global__ void empty(tp_handle) {}', "-cubin"))
    assert code["unused"] == code["empty"]


def test_a_host_whose_char_is_unsigned_gets_the_same_code(run, include):
    source = """#include <texprobe/device.h>
    void f(tp_handle h, signed char *a, int *b) {
        *a = (signed char)tp_tex1D_char(h, 1);
        *b = tp_tex1D_char2(h, 2).y + tp_surf1Dread_char4(h, 0, 0).w;
        tp_surf1Dwrite_char((char)a[1], h, 0, 0);
    }"""
    flags = [
        "--target=nvptx64-nvidia-cuda",
        "-march=sm_90",
        "--cuda-feature=+ptx80",
        *WARNINGS,
        include,
        "-O2",
        "-S",
        "-o-",
        "-xc",
        "-",
    ]
    signed, unsigned = (
        run(CLANG, f"-f{s}-char", *flags, input=source).stdout for s in ("signed", "unsigned")
    )
    assert signed == unsigned and ".s32.f32" in signed


def test_the_templates_are_the_toolkits_calls(nvcc, catalog, machine_code):
    """Each function, in both forms, with its default arguments, for a type at each end of its list."""
    kernels = []
    for w in catalog["wrappers"]:
        if w["origin"] != "toolkit" or w["element"] not in ("char", "float4"):
            continue
        parameters = [p for p in w["parameters"] if "default" not in p]
        head = "".join(f", {c_name(p['type'])} {p['name']}" for p in parameters)
        arguments = ", ".join(p["name"] for p in parameters)
        if w["result"] == "void":
            call = f"NAMESPACE::{w['function']}({arguments})"
        elif w["element"] == "char":
            call = f"char value; NAMESPACE::{w['function']}(&value, {arguments}); *out = value"
        else:
            call = f"*out = NAMESPACE::{w['function']}<float4>({arguments})"
        kernels.append(f'extern "C" __global__ void k_{w["name"]}({w["element"]} *out{head}) {{ {call}; }}')
    source = "#include <texprobe/device.hpp>\n" + "\n".join(kernels)
    ours, theirs = (machine_code(nvcc(source, f"-DNAMESPACE={name}", "-cubin")) for name in ("tp", ""))
    assert len(ours) == 2 * 47
    assert [name for name in ours if ours[name] != theirs[name]] == []


def test_a_template_refuses_a_type_that_the_call_lacks(nvcc):
    source = "#include <texprobe/device.hpp>\n__global__ void k() { tp::tex2D<double>(0, 1, 2); }"
    assert "this call has no such element type" in nvcc(source, "-ptx", status=1)


def test_the_manuals_example_in_both_passes(nvcc, run, root, clang_cuda, include, tmp_path):
    source = re.search(r"```cuda\n(.*?)```", (root / "docs/wrappers.md").read_text(), re.S)[1]
    source += """
    template <float (*fetch)(tp_handle, float)> __global__ void with(float *x) { *x = fetch(0, *x); }
    void launch() { with<tp_tex1D_float><<<1, 1>>>(nullptr); }"""
    run(*clang_cuda, *WARNINGS, include, "-std=c++11", "-fsyntax-only", "-", input=source)
    stub = re.search(r"_Z4with\w+", run("nm", nvcc(source, "-std=c++11", "-c", "--keep")).stdout)[0]
    assert f".entry {stub}(" in (tmp_path / "in.ptx").read_text()
