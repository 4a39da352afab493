"""texprobe doctor DIR. A line of a test's file that must be reported ends in a comment with the id."""

import json
import os
import re
import shutil

import pytest


@pytest.fixture
def examine(texprobe, tmp_path):
    def call(files, *options, status=1):
        for name, text in files.items():
            path = tmp_path / "tree" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return texprobe("doctor", ".", *options, status=status, cwd=tmp_path / "tree").stdout

    return call


@pytest.fixture
def on_version(toolkit_copy):
    def call(version):
        for header, macro in (("cuda.h", "CUDA_VERSION"), ("cuda_runtime_api.h", "CUDART_VERSION")):
            line = re.search(rf"#define {macro} +\d+", (toolkit_copy.path / "include" / header).read_text())[
                0
            ]
            toolkit_copy.edit(header, line, f"#define {macro} {version}")
        (toolkit_copy.path / "bin").unlink()
        (toolkit_copy.path / "bin").mkdir()  # with no nvcc to contradict the version
        return ["--cuda-path", toolkit_copy.path]

    return call


def places(report):
    obstacles = json.loads(report)["obstacles"]
    return {(place["file"], place["line"], each["id"]) for each in obstacles for place in each["places"]}


def marked(files):
    return {
        (name, number, mark)
        for name, text in files.items()
        for number, line in enumerate(text.split("\n"), 1)
        for mark in re.findall(r"=> ([\w-]+)", line)
    }


OLD = {
    "a b/kernel.cu": """\ufefftexture<float, 2> image; // => reference\r
static surface <void, // => reference\r
    2> canvas;\r
#include <texture_fetch_functions.h> // => texture-header
#  include "cutil.h" // => sdk-header
#define CLAMP(x) saturate(x) // => math
#define BIND \\\r
    cudaBindTexture(0, image, p) // => reference-call
__device__ int f() { return __shfl(1, 0); } // => warp
void g(cudaDeviceProp *p) { h(p->clockRate, (*p).computeMode); } // => device-property
int a = cuCtxCreate(&context, f(1, 2), 0); // => context
int b = cudaMemcpyToSymbol("gain", p, 4); // => symbol-to
int c = cudaMemcpyFromSymbol(f(p, 1), "gain", 4); // => symbol-from
int d = cudaGetTextureReference(&found, "image"); // => reference-by-name => reference-call
int big = 1'000'000, e = thrust::identity<int>()(1); // => thrust-identity
#if defined(__CUDACC_VER_MAJOR__) && __CUDACC_VER_MAJOR__ < 12 // => version-guard
texture<int> hidden;
#endif
#if CUDART_VERSION >= 12000
#error can't build // => version-error
#endif
#if SOMETHING || CUDA_VERSION < 9000
int i = cudaThreadSynchronize(); // => thread-call
#endif
#include <thrust/sort.h>
void *grow() throw(std::bad_alloc) {} // => throw-list
volatile __shared__ int sums[32]; // => warp-in-step
__device__ int warpScan(int *sums) { // => warp-in-step
    asm volatile("exit;"); return warpScan(sums); }
#if __CUDA_ARCH__ < 600
__device__ double atomicAdd(double *sum, double x) { // => own-overload
    asm("{ .reg .pred p;"
        "shfl.up.b32 r|p, r, 1, 0; }"); // => warp-ptx
    return __half2float(bits); } // => half-bits
#endif
""",
    "sum.cu": """__shared__ float sums[64];
if (i < 32) sums[i] += sums[i + 32]; __syncthreads();
if (i < 16) sums[i] += sums[i + 16];
if (i < 8) sums[i] += sums[i + 8]; // => warp-in-step
""",
    "own.cuh": "__device__ double __shfl_xor(double x, int lane) {} // => own-overload",
    "Makefile.inc": """ARCH = -gencode arch=compute_35,code=sm_35 # => architecture
FLAGS = -Xptxas "-abi=no -v" # => no-abi
FLAGS += --std=c++11 # => thrust-dialect
LIBS = -lnppi -lnppc -lcublas_device # => npp-library => device-blas
""",
    "CMakeLists.txt": """set(CMAKE_CUDA_ARCHITECTURES 86 30) # => architecture
if(CUDA_VERSION VERSION_GREATER_EQUAL "12.0") # => build-guard
""",
    "module.py": 'SourceModule("""\ntexture<float> t; # => reference\n""")\n',
}

MODERN = {
    "kernel.cu": r"""/* texture<float> image;
   cudaBindTexture(0, image, p); */
// cudaThreadSynchronize(); \
   cudaThreadExit();
const char *text = "\" cudaBindTexture", *raw = R"x( )" cudaUnbindTexture )x";
bool few = texture < count && other > 1;
std::vector<Texture> texture; mine::texture<float> other; int clockRate;
__device__ float saturate(float x) { return mesh.mul24(x) + saturate(x); }
#define cudaThreadExit cudaDeviceReset
enum { CU_TARGET_COMPUTE_20 = 20 };
int a = cudaThreadExit() + cuCtxCreate(&context, NULL, 0, 0) + cudaMemcpyToSymbol(gain, "text", 4);
#include "cutil_math.h"
void stop() throw() { if (failed) throw(error); }
__device__ void warpSum() { volatile __shared__ int sum; __syncwarp(); }
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600
__device__ double atomicAdd(double *sum, double x) { asm("vote.any.sync.pred p, p, -1;"); }
#endif
namespace mine { __device__ double atomicAdd(double *sum, double x); }
#include <cuda_fp16.h>
float h = __half2float(half);
#if 0
#if 1
int b = cudaThreadSynchronize();
#endif
int c = cudaThreadSynchronize();
#endif
#if !(CUDART_VERSION >= 13000)
int d = cudaDeviceProp().clockRate;
#endif
#if __CUDACC_VER_MAJOR__ >= 12
cudaTextureObject_t image;
#else
texture<float> image;
#endif
#if CUDA_VERSION < 9000
#error too old
#endif
""",
    "host.cpp": "float f(float x) { return float2int(x); }\n",
    "cutil_math.h": "",
    "Makefile": "# -arch=sm_20\nARCH = -arch=sm_90 prism_20 sm_20_intrinsics.h -std=c++11\n",
    "notes.txt": "cudaBindTexture\n",
    ".git/a.cu": "texture<float> image;\n",
    "._kernel.cu": b"\0texture<float> image;\n",
    "new.o": b"\0__cudaRegisterTexture\0tp_legacy_anchor",
}


def test_every_obstacle_is_named_with_its_line(examine, on_version):
    assert places(examine(OLD, "--json", *on_version(13000))) == marked(OLD)


def test_what_only_looks_like_an_obstacle_is_none(examine, on_version):
    assert examine(MODERN, *on_version(13000), status=0) == (
        "4 files, for CUDA 13.0: found nothing that the toolkit has removed.\n"
    )


def test_an_older_toolkit_still_has_more(examine, on_version):
    found = {mark for _, _, mark in places(examine(OLD, "--json", *on_version(12040)))}
    assert {"reference", "math", "architecture"} <= found
    assert not found & {"device-property", "context", "thread-call", "texture-header"}


def test_repeats_are_grouped_and_every_edit_is_shown(examine):
    source = "int a = cudaBindTexture(0);\nint b = cudaUnbindTexture(0), c = __CUDACC_VER__;\n"
    report = examine({f"{number}\x1b.cu": source for number in range(8)})
    edits, handled = report.split("launcher  cudaBindTexture, cudaUnbindTexture\n")
    assert edits.startswith("edit      __CUDACC_VER__\n") and edits.count(".cu:2\n") == 8
    assert handled.count(".cu:1, 2\n") == 5 and "and 6 more" in handled and "\x1b" not in report
    assert report.endswith("8 places to edit, and 16 that texprobe-legacy handles.\n")


def test_an_object_of_an_old_compiler_is_named(examine):
    report = examine({"lib/kernels.a": b"!<arch>\n\0__cudaRegisterTexture\0", "a.c": ""}, "--json")
    assert places(report) == {("lib/kernels.a", None, "old-object")}


def test_carriage_returns_end_lines_and_what_is_not_text_is_named(examine):
    source = "// old\rtexture<float> image;\r"
    report = examine({"mac.cu": source, "wide.cu": source.encode("utf-16")}, "--json")
    assert places(report) == {("mac.cu", 2, "reference"), ("wide.cu", None, "not-text")}


def test_a_tree_with_its_own_thrust_has_its_names(examine):
    examine({"a.cu": "thrust::identity<int> same;", "include/thrust/version.h": ""}, status=0)


def test_a_librarys_names_are_held_against_the_toolkits_headers(examine, toolkit_copy):
    for header in toolkit_copy.path.glob("include/cu[sd][pn]*.h"):
        header.unlink()
    (toolkit_copy.path / "include/cusparse.h").write_text(
        "int cusparseSpMV(cusparseHandle_t); // cusparseXgone"
    )
    files = {
        "a.cu": """const cusparseHybMat_t matrix; // => library-name
int a = cusparseCheck(cusparseXgone(matrix)); // => library-name
#define MULTIPLY cusparseShybmv(matrix) // => library-name
int b = cusparseScsrmv(matrix); // => cusparse
int c = cusparseSpMV(cusparseHandle_t(cusparseHandle)) + cudnnNotInstalled();
cusparseOwn_t d = cusparseText(cusparseLoaded()) + mine::cusparseOther() + plan.cusparseRun();
#if CUDART_VERSION < 11000
int e = cusparseDestroyHybMat(matrix);
#endif
""",
        "own.h": """#define cusparseCheck(call) call
typedef struct {} cusparseOwn_t;
const char *cusparseText(int); static Function cusparseLoaded;
""",
    }
    assert places(examine(files, "--json", "--cuda-path", toolkit_copy.path)) == marked(files)


def test_broken_files_and_circles_of_links_end(examine, tmp_path):
    texts = [
        "/*",
        '"\\',
        'R"x(',
        "#if " + "(" * 9999,
        "#if 1\n" * 999,
        "#endif\n#else\n",
        "cuCtxCreate(" * 9999,
    ]
    (tmp_path / "tree").mkdir()
    (tmp_path / "tree/circle").symlink_to(".")
    (tmp_path / "tree/nothing.cu").symlink_to("absent")
    os.mkfifo(tmp_path / "tree/pipe.cu")
    assert "7 files" in examine({f"{number}.cu": text for number, text in enumerate(texts)}, status=0)


def test_wrong_use_is_explained(texprobe, tmp_path):
    assert "No such file" in texprobe("doctor", tmp_path / "absent", status=2).stderr
    assert "has no C, C++, CUDA or build file" in texprobe("doctor", tmp_path, status=2).stderr
    assert "--json is for a source tree" in texprobe("doctor", "--json", status=2).stderr


def test_the_compiler_agrees_on_what_the_launcher_handles(run, root, build, cuda_home, tmp_path):
    """Each plain name of the table is declared under the launcher just if its row says so."""
    launcher, nvcc = build / "texprobe-legacy", cuda_home / "bin/nvcc"
    if not launcher.exists() or not shutil.which(nvcc) or "release 13" not in run(nvcc, "--version").stdout:
        pytest.skip("needs the launcher and CUDA 13")
    table = re.sub(r'"\s+"', "", (root / "src/tool/jobs/doctor/removals.c").read_text())
    rows = re.findall(r'BY_(\w+)\("[\w-]+",\s+\d+,\s+FORM_(NAME|DEVICE_CALL|MEMBER),\s+"(.*?)"', table)
    names = [
        (name, form, remedy)
        for remedy, form, words in rows
        for name in words.split()
        if name != "__CUDACC_VER__"
    ]
    assert len(names) > 70
    uses = [
        f"int a{number} = sizeof cudaDeviceProp().{name};"
        if form == "MEMBER"
        else f"namespace a{number} {{ using ::{name}; }}"
        for number, (name, form, _) in enumerate(names)
    ]
    (tmp_path / "a.cu").write_text("#include <cuda.h>\n#include <cufft.h>\n#line 1\n" + "\n".join(uses))
    # A toolkit may lack cuFFT, and then this stands in for the one of CUDA 13.
    (tmp_path / "cufft.h").write_text("#define CUFFT_VER_MAJOR 12\nenum cufftResult { CUFFT_LAST = 0x14 };\n")
    errors = run(launcher, nvcc, "-Xcompiler=-idirafter,.", "-ptx", "a.cu", cwd=tmp_path, status=1).stderr
    refused = {names[int(line) - 1][0] for line in re.findall(r"a\.cu\((\d+)\): error", errors)}
    assert refused == {name for name, _, remedy in names if remedy == "EDIT"}
