"""Writes the kernels of callers.py in Rust, and builds them with cargo as the manual says to.

conda-forge has Rust's source but not its nvptx64 target, so `core` is compiled here, once for a build folder.
"""

import fcntl
import functools
import os
import re
import shutil
from pathlib import Path

import callers
import pytest
from toolchains import ARCH, BINDINGS, KEPT, run_program

TARGET = "nvptx64-nvidia-cuda"
# The probes' names that the manual's rules change.
RENAMED = {"tp_pick_schar": "pick_schar"}

PRELUDE = """#![no_std]
#![feature(abi_ptx)]
#![allow(non_snake_case, unused)]
#[inline(always)]
unsafe fn load<T: Copy>(base: *mut u8, at: usize) -> T { *base.add(at).cast() }
#[inline(always)]
unsafe fn store<T>(base: *mut u8, at: usize, value: T) { base.add(at).cast::<T>().write(value) }
"""


def tool(name):
    """From the folder that TEXPROBE_RUST names, or else from PATH."""
    return shutil.which(name, path=os.environ.get("TEXPROBE_RUST")) or pytest.skip("Rust is not installed")


def run_tool(name, *arguments, env=None, **options):
    path = f"{Path(tool(name)).parent}{os.pathsep}{os.environ['PATH']}"
    unstable = {"RUSTC_BOOTSTRAP": "1", "PATH": path}
    return run_program(tool(name), *arguments, env=unstable | (env or {}), **options)


@functools.cache
def sysroot():
    installed = Path(run_tool("rustc", "--print", "sysroot").stdout.strip())
    if (installed / "lib/rustlib" / TARGET).exists():
        return installed
    core = installed / "lib/rustlib/src/rust/library/core/src/lib.rs"
    if not core.exists():
        pytest.skip(f"Rust has neither the target {TARGET} nor rust-src")
    root = KEPT / "-".join(run_tool("rustc", "--version").stdout.split()[:2])
    libraries = root / "lib/rustlib" / TARGET / "lib"
    libraries.mkdir(parents=True, exist_ok=True)
    with (root / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # tests run side by side
        if not (libraries / "libcompiler_builtins.rlib").exists():
            flags = ["--edition=2024", "--crate-type=rlib", f"--target={TARGET}", "--cap-lints=allow", "-O"]
            flags += ["--out-dir", libraries, "--sysroot", root]
            run_tool("rustc", *flags, "--crate-name=core", core)
            empty = "#![feature(compiler_builtins)]\n#![compiler_builtins]\n#![no_std]\n"
            run_tool("rustc", *flags, "--crate-name=compiler_builtins", "-", input=empty)
    return root


def cargo(folder, command, *arguments, target=TARGET, **options):
    flags = [f"--sysroot={sysroot()}", f"-Ctarget-cpu={ARCH}", "-Ctarget-feature=+ptx84"] if target else []
    env = {"CARGO_ENCODED_RUSTFLAGS": "\x1f".join(flags), "CARGO_TARGET_DIR": folder / "target"}
    env["CARGO_ENCODED_RUSTDOCFLAGS"] = "-Dwarnings"
    env["CARGO_HOME"] = folder / "target/home"  # or cargo takes clippy from ~/.cargo/bin, of another Rust
    where = [f"--target={target}"] if target else []
    return run_tool("cargo", command, "--offline", *where, *arguments, cwd=folder, env=env, **options)


def write_crate(folder, source, bindings=BINDINGS):
    (folder / "src").mkdir(parents=True, exist_ok=True)
    (folder / "src/lib.rs").write_text(source)
    (folder / "Cargo.toml").write_text(
        '[package]\nname = "kernels"\nedition = "2021"\n\n'
        f"[dependencies]\ntexprobe = {{ path = '{bindings}/rust' }}\n"
    )


def compile_crate(folder, source, bindings=BINDINGS):
    """Returns the PTX and the LLVM IR."""
    write_crate(folder, source, bindings)
    outputs = folder / "kernels.ptx", folder / "kernels.ll"
    emit = f"--emit=asm={outputs[0]},llvm-ir={outputs[1]}"
    cargo(folder, "rustc", "--release", "--", emit, "-Ccodegen-units=1")
    return tuple(path.read_text() for path in outputs)


def field_type(type):
    return "bool" if type.kind == "b" else f"{type.kind}{type.bits}"


def whole_type(type):
    return f"[{field_type(type)}; {type.lanes}]" if type.lanes else field_type(type)


def function_of(wrapper):
    if wrapper["name"] in RENAMED:
        return RENAMED[wrapper["name"]]
    name = wrapper["function"] + "_sparse" * wrapper.get("sparse", False)
    return name + (
        f"::<{whole_type(callers.Type.parse(wrapper['element']))}>" if "element" in wrapper else ""
    )


def rust_source(kernel):
    """Rust has no default arguments, so a call that leaves one out passes it."""
    lines = ["#[no_mangle]", f'pub unsafe extern "ptx-kernel" fn {kernel.name}(base: *mut u8) {{']
    for call in kernel.calls:
        passed = [
            a._replace(constant=a.parameter["default"]) if a.constant == "default" else a
            for a in call.arguments
        ]
        arguments, results = callers.high_level_call(
            call._replace(arguments=passed), lambda t, at: f"load::<{field_type(t)}>(base, {at})", "[{}]"
        )
        arguments = [re.sub(r"^base \+ (\d+)", r"base.add(\1).cast()", text) for text in arguments]
        lines.append(f"    let got = texprobe::{function_of(call.wrapper)}({', '.join(arguments)});")
        for number, (type, offsets) in enumerate(results):
            for lane, at in enumerate(offsets):
                path = f".{number}" * (len(results) > 1) + f"[{lane}]" * bool(type.lanes)
                lines.append(f"    store::<{field_type(type)}>(base, {at}, got{path});")
    if kernel.has_rounds:
        lines = [*lines[:2], "for _ in 0..load::<i32>(base, 0) {", *lines[2:], "}"]
    return "\n".join([*lines, "}", ""])


def compile_kernels(folder, kernels, bindings=BINDINGS):
    return compile_crate(folder, PRELUDE + "".join(map(rust_source, kernels)), bindings)
