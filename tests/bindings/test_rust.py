import re
import shutil

import covering
import dataflow
import pytest
import rust_kernels
import toolchains
from rust_kernels import cargo, compile_crate
from toolchains import BINDINGS, EXAMPLES, ROOT


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """One crate for all the tests, so that cargo builds texprobe once."""
    return tmp_path_factory.mktemp("rust")


@pytest.fixture(scope="module")
def kernels(catalog):
    return covering.every_wrapper(catalog)


@pytest.fixture(scope="module")
def ptx(kernels, folder):
    return rust_kernels.compile_kernels(folder, kernels)[0]


def instructions(ptx):
    return re.findall(r"\b(?:tex|suld|sust)\.\S+|\bcall\b", ptx)


def test_every_function_is_the_catalogs_instruction_on_the_catalogs_operands(kernels, ptx, catalog):
    for kernel in kernels:
        dataflow.check_kernel(ptx, kernel, catalog)


def test_every_function_assembles(ptx, tmp_path):
    toolchains.assemble(ptx, tmp_path, "-O0")


def test_the_examples_fetch_is_inlined(folder):
    ptx, _ = compile_crate(folder, (EXAMPLES / "rust_layered.rs").read_text())
    assert instructions(ptx) == ["tex.a2d.v4.f32.f32"]


def test_the_manuals_generic_kernel_compiles(folder):
    manual = re.search(r"```rust\n(.*?)```", (ROOT / "docs/rust.md").read_text(), re.S)[1]
    assert instructions(compile_crate(folder, manual)[0]) == ["tex.a2d.v4.f32.f32", "sust.b.2d.v4.b32.clamp"]


def test_a_surface_is_read_again_after_a_write_and_a_mode_may_vary(folder):
    source = """#[no_mangle]
    pub unsafe extern "ptx-kernel" fn again(surface: u64, mode: i32, out: *mut u16) {
        let before: u16 = texprobe::surf1Dread(surface, 0, texprobe::BOUNDARY_ZERO);
        texprobe::surf1Dwrite(before + 1, surface, 0, mode);
        *out = texprobe::surf1Dread(surface, 0, texprobe::BOUNDARY_ZERO);
    }"""
    assert sorted(instructions(compile_crate(folder, rust_kernels.PRELUDE + source)[0])) == [
        *["suld.b.1d.b16.zero"] * 2,
        *(f"sust.b.1d.b16.{mode}" for mode in ("clamp", "trap", "zero")),
    ]


def test_a_type_that_does_not_exist_is_answered_with_those_that_do(folder):
    rust_kernels.write_crate(folder, "#![no_std]\npub unsafe fn f() -> f64 { texprobe::tex2D(1, 0.0, 0.0) }")
    said = cargo(folder, "build", "--release", status=101).stderr
    assert "`tex2D` has no element type `f64`" in said
    assert re.search(r"use one of i8, .*\[f32; 4\]", said)


def test_the_crate_is_clean_under_clippy_and_documented(tmp_path):
    """For the host. test_probes.py checks it for the GPU, with a user's functions added."""
    crate = shutil.copytree(BINDINGS / "rust", tmp_path / "texprobe")
    assert "dependencies" not in (crate / "Cargo.toml").read_text()
    cargo(crate, "clippy", "--", "-Dwarnings", "-Dmissing-docs", target=None)
