"""What legacy.h compiles to, what it refuses, and the build lines of its manual."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def nvcc(cuda_home):
    return cuda_home / "bin/nvcc"


@pytest.fixture(scope="module")
def manual(root):
    return (root / "docs/legacy.md").read_text()


def test_each_fetch_is_its_twins_instruction_on_a_texref(run, nvcc, strict, catalog):
    ptx = run(nvcc, "-ptx", *strict, HERE / "fetches.cu", "-o", "-").stdout
    texrefs = set(re.findall(r"\.texref (\w+);", ptx))
    seen = set()
    for name, body in re.findall(r"\.entry _Z\d+pair_(\w+?)I\d(.*?)\n}", ptx, re.S):
        moved = re.findall(r"mov\.u64\s+(%\w+), (\w+);", body)
        references = texrefs | {register for register, source in moved if source in texrefs}
        fetches = re.findall(r"((?:tex|tld4)\.\S+)\s+\{.*?\}, \[(\S+), (.*);", body)
        by_reference = sorted((opcode, rest) for opcode, handle, rest in fetches if handle in references)
        by_object = sorted((opcode, rest) for opcode, handle, rest in fetches if handle not in references)
        assert by_reference and by_reference == by_object, name
        seen.add(name)
    toolkit = {wrapper["function"] for wrapper in catalog["wrappers"] if wrapper["origin"] == "toolkit"}
    assert seen == {function for function in toolkit if function.startswith("tex")}


def test_what_cannot_work_does_not_compile(run, nvcc, strict, tmp_path):
    refused = {
        "__global__ void a(float *o) { *o = tex2D(line, 0, 0); }": "no instance of overloaded",
        "__global__ void b(double *o) { *o = tex1Dfetch(doubles, 0); }": "no instance of overloaded",
        "__global__ void c(float *o) { *o = tex1Dfetch(wide, 0); }": "no instance of overloaded",
        "__global__ void d(int *o) { *o = tex1Dfetch<int>(line, 0); }": "no instance of overloaded",
        "__global__ void e() { surf2Dwrite(float3(), canvas, 0, 0); }": "tp_legacy_stored<T> [with T=float3]",
        "__global__ void f(int3 *o) { *o = tp_fetch_as<int3>(pairs, 0); }": "one_size_must_divide_the_other",
        "cudaTextureFilterMode *g = &line.filterMode;": "cannot be used to initialize",
        "int &h = line.normalized;": "cannot be initialized",
    }
    source = tmp_path / "refused.cu"
    declarations = (
        "texture<float> line; texture<double> doubles; texture<int2> pairs; surface<void, 2> canvas;"
        "texture<int, 1, cudaReadModeNormalizedFloat> wide;"
    )
    source.write_text("\n".join([declarations, *refused, ""]))
    output = run(nvcc, "-ptx", *strict, source, "-o", "-", status=None).stderr
    errors = re.split(r"\n\n(?=\S)", output)
    for line, (code, message) in enumerate(refused.items(), 2):
        if "one_size" in message and "release 12.0" in run(nvcc, "--version").stdout:
            message = "incomplete type"  # which that nvcc does not name
        at_line = re.compile(rf"refused\.cu\({line}\)|at line {line} of")
        assert any(at_line.search(error) and message in error for error in errors), f"{code}\n{output}"


def test_a_reference_is_no_argument_of_a_kernel(run, nvcc, strict, tmp_path):
    """The launch would pass the first fields of the host's struct as the handle."""
    source = tmp_path / "argument.cu"
    source.write_text("__global__ void read(texture<float> line, float *out) { *out = tex1Dfetch(line, 0); }")
    assert "::__par0" in run(nvcc, "-c", *strict, source, cwd=tmp_path, status=1).stderr


@pytest.mark.parametrize("flags", [["-std=c++03", "-DcudaThreadExit=cudaDeviceReset"], ["-std=c++20", "-G"]])
def test_old_and_new_dialects_and_debug_builds_get_no_warning(run, nvcc, root, strict, flags, tmp_path):
    fussy = "-Xcompiler=-Wconversion,-Wshadow,-Wcast-qual"
    run(nvcc, "-c", *strict, fussy, *flags, root / "docs/examples/legacy/old.cu", "-o", tmp_path / "old.o")


@pytest.mark.parametrize(("language", "standard"), [("c", "c99"), ("c++", "c++11")])
def test_host_compilers_get_the_structs_and_calls(run, cuda_home, includes, language, standard):
    def compile_body(body, status):
        source = f"int texture;\nint f(struct textureReference *r, cudaArray_t a) {{ {body} }}\n"
        flags = [
            "-x",
            language,
            f"-std={standard}",
            "-Wall",
            "-Wextra",
            "-pedantic",
            "-Werror",
            "-fsyntax-only",
        ]
        header = ["-isystem", cuda_home / "include", *includes, "-include", "texprobe/legacy.h"]
        return run("cc", *flags, *header, "-", input=source, status=status).stderr

    compile_body("return cudaBindTextureToArray(r, a, &r->channelDesc) + r->normalized;", 0)
    # C cannot notice the assignment, so there it must be an error.
    errors = compile_body("r->normalized = 1; return !a;", 1 if language == "c" else 0)
    assert language != "c" or "read-only" in errors or "const-qualified" in errors


def test_under_cuda_11_the_header_adds_nothing(run, includes, tmp_path):
    (tmp_path / "cuda_runtime_api.h").write_text("#define CUDART_VERSION 11080\n")

    def lines(header):
        flags = ["-E", "-P", "-x", "c++", "-D__CUDACC__", "-D__NVCC__", f"-I{tmp_path}", *includes]
        macros, code = (run("cc", *flags, *only, "-include", header, "-", input="") for only in (["-dM"], []))
        return set((macros.stdout + code.stdout).split("\n"))

    added = lines("texprobe/legacy.h") - lines("cuda_runtime_api.h")
    assert {line.strip() for line in added} - {""} == {"#define TEXPROBE_LEGACY_H"}


def test_build_lines_of_the_manual(run, root, build, cuda_home, manual, tmp_path):
    if "TEXPROBE_SANITIZE:BOOL=ON" in (build / "CMakeCache.txt").read_text():
        pytest.skip("this library needs the sanitizers' own")
    prefix, example = tmp_path / "prefix", root / "docs/examples/legacy"
    for folder in ("src/legacy/include", "generated/include"):
        shutil.copytree(root / folder, prefix / "include", dirs_exist_ok=True)
    (prefix / "lib").symlink_to(build)
    shutil.copytree(example, tmp_path, dirs_exist_ok=True)
    assert (example / "Makefile").read_text() in manual

    by_make = shlex.split(
        run("make", "--dry-run", "--no-print-directory", f"PREFIX={prefix}", cwd=tmp_path).stdout
    )
    line = re.search(r"^nvcc .*old\.cu.*", manual, re.M)[0]
    assert [word.replace("$PREFIX", str(prefix)) for word in shlex.split(line)] == by_make
    run(cuda_home / "bin/nvcc", *by_make[1:], cwd=tmp_path)
    done = run(tmp_path / "old", status=None)
    assert (done.returncode, done.stdout) in [(0, "10 12.5\n"), (77, "no GPU\n")]


def test_the_manuals_findcuda_and_python_lines_are_tested_or_shipped_code(root, manual):
    sources = ["tests/package/consumers/find_cuda/CMakeLists.txt", "docs/examples/legacy/with_pycuda.py"]
    for language, source in zip(("cmake", "python"), sources):
        block = re.findall(rf"```{language}\n(.*?)\n```", manual, re.S)[-1]
        assert block in (root / source).read_text()


def test_snippets_of_the_manual_are_tested_code(manual):
    snippets = re.findall(r"```cpp\n(.*?)\n```", manual, re.S)
    assert snippets and all(snippet in (HERE / "declarations.cu").read_text() for snippet in snippets)
