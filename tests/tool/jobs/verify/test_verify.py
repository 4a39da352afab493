"""`texprobe verify` on the real toolkit. All but the first test use a cut-down catalog, to stay quick."""

import copy
import fcntl
import json
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

FAULTY = "tp_texCubemapLayeredGrad_short"


def case_count(wrappers):
    return sum(len(wrapper.get("selector", {"cases": [0]})["cases"]) for wrapper in wrappers)


class Output:
    """A copy of generated/ whose catalog has the named wrappers alone."""

    def __init__(self, path, source, catalog, names):
        self.path = path
        shutil.copytree(source / "include", path / "include")
        self.wrappers = {w["name"]: copy.deepcopy(w) for w in catalog["wrappers"] if w["name"] in names}
        assert self.wrappers.keys() == set(names)
        self.catalog = {**catalog, "wrappers": list(self.wrappers.values())}
        self.save()
        families = {wrapper["family"] for wrapper in self.wrappers.values()}
        umbrella = path / "include/texprobe/device.h"
        umbrella.write_text("".join(f'#include "device/{family}.h"\n' for family in sorted(families)))

    def save(self):
        (self.path / "catalog.json").write_text(json.dumps(self.catalog))

    def corrupt(self, name, old, new):
        """The wrappers for narrower types call the one for four channels, and would be corrupt with it."""
        header = self.path / f"include/texprobe/device/wrappers/{self.wrappers[name]['family']}.h"
        text = header.read_text()
        body = re.search(rf"^TP_INLINE [^\n]*\b{name}\(.*?^}}", text, re.M | re.S)[0]
        assert old in body
        header.write_text(text.replace(body, body.replace(old, new)))


@pytest.fixture
def output(root, catalog, tmp_path):
    return lambda *names: Output(tmp_path / "out, with $pace", root / "generated", catalog, names)


@pytest.fixture
def report(texprobe):
    def call(*argv, status):
        result = json.loads(texprobe("verify", "--json", *argv, status=status).stdout)
        assert sum(result["counts"].values()) == result["cases"]
        return result, {finding["wrapper"]: finding for finding in result["findings"]}

    return call


def parts(finding):
    return {at["part"]: (at["expected"], at["found"]) for at in finding["mismatches"]}


def test_every_case_has_the_builtins_machine_code_or_shows_nvcc_wrong(report, catalog, too_new, root):
    result, findings = report(status=0)
    builtins = case_count(wrapper for wrapper in catalog["wrappers"] if wrapper["origin"] == "toolkit")
    assert builtins == 2601
    assert result["counts"] == {
        "identical": builtins - 1,
        "equivalent": 0,
        "assembled": case_count(catalog["wrappers"]) - builtins - len(too_new),
        "unavailable": len(too_new),
        "nvcc_fault": 1,
        "failed": 0,
    }
    fault = findings[FAULTY]
    assert parts(fault) == {
        "gradient_y": ("dPdy.x, dPdy.y, dPdx.y, dPdx.y", "dPdy.x, dPdy.y, dPdy.z, dPdy.z")
    }
    assert fault["evidence"] == {
        "siblings_with_wrapper": 28,
        "siblings_with_builtin": 0,
        "clang_with_wrapper": True,
    }
    assert not fault["same_machine_code"]
    manual = (root / "docs/upgrading.md").read_text()
    assert all(line in manual for line in fault["expected"] + fault["found"])
    keys = [*result, *result["counts"], *fault, *fault["evidence"], *fault["mismatches"][0]]
    assert [key for key in keys if f"`{key}`" not in manual] == []


@pytest.mark.parametrize(
    ("name", "old", "new", "shown"),
    [
        # These two opcodes have the same machine code.
        (
            "tp_tex2D_int4",
            "v4.s32",
            "v4.u32",
            "instruction is {tex.2d.v4.s32.f32} in the builtin and {tex.2d.v4.u32.f32}",
        ),
        (
            "tp_tex2D_int4",
            '"f"(x), "f"(y)',
            '"f"(y), "f"(x)',
            "coordinates is {x, y} in the builtin and {y, x}",
        ),
        ("tp_tex2D_float4", "r2, r3};", "r2};", "result.w is {$3} in the builtin and {0x0}"),
    ],
    ids=["opcode", "operand order", "dropped field"],
)
def test_a_corrupt_wrapper_fails(texprobe, output, name, old, new, shown):
    out = output("tp_tex2D_int4", "tp_tex2D_uint2", "tp_tex2D_float4")
    out.corrupt(name, old, new)
    text = texprobe("verify", "--out", out.path, status=1).stdout
    assert re.findall(r"^FAILED: tex2D<\w+>\(texture, x, y\), against (\w+)$", text, re.M) == [name]
    assert shown in text
    assert re.search(r"builtin: +tex\.2d.*\[texture, \{x, y\}\];", text)
    assert re.search(r"wrapper: +tex\.2d.*\[texture, \{., .\}\];", text)
    assert text.endswith(
        "3 cases: 2 identical to the builtin, 0 assembled (no builtin), 0 unavailable, "
        "0 wrong in nvcc, 1 failed.\n"
    )


def test_each_fault_is_put_down_to_its_own_wrapper(report, output, catalog):
    ptx_only = [
        w["name"] for w in catalog["wrappers"] if w["origin"] == "ptx" and w.get("element") == "float4"
    ]
    wrong, right = [name for name in ptx_only if name.startswith("tp_tex2D")][:2]
    sibling = FAULTY.replace("short", "int")
    out = output(
        *(
            "tp_tex1D_int4",
            "tp_tex1D_uint4",
            "tp_tex1D_float4",
            "tp_tex2D_float",
            "tp_tex3D_float4",
            "tp_tex3D_int",
        ),
        *("tp_tex3D_uint", "tp_surf1Dwrite_short2", "tp_tex2D_sparse_int4", FAULTY, sibling, wrong, right),
    )
    out.corrupt("tp_tex1D_int4", "tex.1d.v4", "tex.1d.v2")
    out.corrupt("tp_tex1D_uint4", "[%4,", "[[%4,")
    out.corrupt("tp_surf1Dwrite_short2", "b16.clamp", "b16.zero")
    out.corrupt("tp_tex2D_sparse_int4", "1, 0, p", "0, 1, p")
    out.corrupt(FAULTY, "return ", "return ~")
    out.corrupt(wrong, "{r0, r1,", "{r1, r0,")
    unused = 'asm volatile("{ .reg .b32 t; .reg .pred p; bar.red.popc.u32 t, 0, p; }");'
    out.corrupt("tp_tex1D_float4", "return", f"{unused} return")
    out.wrappers["tp_tex2D_float"]["steps"][0]["inputs"] = ["texture", "x", "x"]
    out.corrupt("tp_tex3D_float4", '"f"(x), "f"(y)', '"f"(y), "f"(x)')
    out.wrappers["tp_tex3D_float4"]["steps"][0]["inputs"] = ["texture", "y", "x", "z"]
    out.save()

    result, findings = report("--out", out.path, status=1)
    assert {name: finding["cause"] for name, finding in findings.items()} == {
        "tp_tex1D_int4": "wrapper_rejected",
        "tp_tex1D_uint4": "wrapper_rejected",
        "tp_surf1Dwrite_short2": "differs_from_builtin",
        "tp_tex2D_sparse_int4": "differs_from_builtin",
        FAULTY: "differs_from_builtin",
        wrong: "differs_from_catalog",
        "tp_tex1D_float4": "machine_code",
        "tp_tex2D_float": "differs_from_catalog",
        "tp_tex3D_float4": "differs_from_builtin",
    }
    assert result["counts"]["failed"] == len(result["findings"])
    assert findings["tp_tex1D_int4"]["message"].startswith("ptxas: ")
    assert "cudaBoundaryModeClamp" in findings["tp_surf1Dwrite_short2"]["call"]
    assert parts(findings["tp_tex2D_sparse_int4"]) == {"isResident": ("$4", "~$4")}
    assert parts(findings[wrong]) == {"result.x": ("$0", "$1"), "result.y": ("$1", "$0")}
    assert findings["tp_tex3D_float4"]["evidence"]["siblings_with_builtin"] == 2


def test_nvcc_is_blamed_on_evidence_alone(report, output, toolkit_copy):
    """In the copy, tex2D swaps x and y: for short under nvcc alone, and for char under clang as well."""
    toolkit_copy.edit(
        "texture_indirect_functions.h",
        '__nv_tex_surf_handler("__itex2D", ptr, obj, x, y);',
        """bool swaps = sizeof(T) == 1;
        #ifdef __NVCC__
        swaps |= sizeof(T) == 2;
        #endif
        __nv_tex_surf_handler("__itex2D", ptr, obj, swaps ? y : x, swaps ? x : y);""",
    )
    toolkit_copy.edit("texture_indirect_functions.h", "tex1Dfetch", "tex1Dload")
    toolkit_copy.edit("texture_indirect_functions.h", "__itex1Dload", "__itex1Dfetch")
    toolkit_copy.edit("texture_indirect_functions.h", "__nv_itex_trait<int2>", "__nv_itex_trait<int3>")
    out = output(
        *(f"tp_tex2D_{name}" for name in ("char", "short", "int", "uint", "int2")), "tp_tex1Dfetch_int"
    )
    _, findings = report("--catalog", out.path / "catalog.json", "--cuda-path", toolkit_copy.path, status=1)
    assert {name: (finding["verdict"], finding["cause"]) for name, finding in findings.items()} == {
        "tp_tex2D_short": ("nvcc_fault", "differs_from_builtin"),
        "tp_tex2D_char": ("failed", "differs_from_builtin"),
        "tp_tex2D_int2": ("failed", "builtin_rejected"),
        "tp_tex1Dfetch_int": ("failed", "builtin_rejected"),
    }
    assert findings["tp_tex2D_char"]["evidence"]["clang_with_wrapper"] is False


def test_a_header_that_does_not_compile_is_one_failure(texprobe, output):
    out = output("tp_tex1D_int", "tp_tex2D_int")
    out.corrupt("tp_tex2D_int", "return", "retrun")
    text = texprobe("verify", "--out", out.path, status=1).stdout
    assert text.count("FAILED") == 1
    assert re.search(r"refused by nvcc: texprobe/device/wrappers/fetch\.h\(\d+\): error.*retrun", text)


def test_user_wrappers_and_those_for_newer_gpus(texprobe, report, build, tmp_path):
    argv = ["--only", "c,ptx", "--out", tmp_path, "--probe", Path(__file__).with_name("user_probe.cu")]
    texprobe("generate", *argv, env={"XDG_CACHE_HOME": build / "bindings/.kept/cache"})
    module = (tmp_path / "bindings/ptx/user_probe.ptx").read_text()
    assert "No tp_with_carry: it reads its caller's carry" in module and "addc" not in module
    catalog = json.loads((tmp_path / "catalog.json").read_text())
    (tmp_path / "include/texprobe/device.h").write_text('#include "device/user_probe.h"\n')
    future = {**catalog["wrappers"][0], "min_arch": 90}
    catalog["wrappers"] = [
        future,
        *(wrapper for wrapper in catalog["wrappers"] if wrapper["origin"] == "user"),
    ]
    (tmp_path / "catalog.json").write_text(json.dumps(catalog))
    result, _ = report("--out", tmp_path, "--arch", "sm_75", status=0)
    counts = result["counts"]
    assert (counts["identical"] + counts["equivalent"], result["unchecked"]) == (5, []) and counts[
        "identical"
    ]
    assert result["unavailable"] == [future["name"], "tp_warp_sum"]

    catalog["provenance"]["probe_files"] = ["moved.cu"]
    (tmp_path / "catalog.json").write_text(json.dumps(catalog))
    done = texprobe("verify", "--out", tmp_path, "--arch", "sm_75")
    assert "5 assembled" in done.stdout and "Give it with --probe" in done.stderr


def test_bad_input(texprobe, output, tmp_path):
    def message(*argv, **options):
        done = texprobe("verify", *argv, status=2, **options)
        assert not done.stdout
        return done.stderr

    assert re.search(r"cannot compile for sm_11\. Pass --arch one of .*sm_90", message("--arch", "sm_11"))
    assert "catalog.json" in message("--out", tmp_path / "nowhere")
    assert "Set TMPDIR" in message(env={"TMPDIR": tmp_path / "nowhere"})
    out = output("tp_tex1D_int")
    assert "no-such-flag" in message("--out", out.path, env={"NVCC_APPEND_FLAGS": "--no-such-flag"})
    shutil.rmtree(out.path / "include")
    assert "device.h is missing" in message("--out", out.path)
    out.catalog["wrappers"] = []
    out.save()
    assert "no wrapper to verify" in message("--out", out.path)


def test_a_kill_leaves_no_files(build, tmp_path, wait_until):
    with subprocess.Popen(
        [build / "texprobe", "verify"], env={**os.environ, "TMPDIR": str(tmp_path)}
    ) as child:
        wait_until(lambda: list(tmp_path.glob("*/tmpxft*")))
        child.send_signal(signal.SIGKILL)
    wait_until(lambda: not list(tmp_path.iterdir()))


def test_what_a_crash_left_is_removed_and_a_live_run_is_spared(texprobe, tmp_path):
    for name in ("texprobe-verify-crashd", "texprobe-verify-living", "unrelated"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "cases0.cu").touch()
    lock = os.open(tmp_path / "texprobe-verify-living", os.O_RDONLY)
    fcntl.flock(lock, fcntl.LOCK_EX)
    texprobe("verify", "--arch", "sm_11", env={"TMPDIR": tmp_path}, status=2)
    os.close(lock)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["texprobe-verify-living", "unrelated"]
