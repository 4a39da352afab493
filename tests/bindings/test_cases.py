"""The functions of cases/ and random probes, without a GPU: `generate` itself checks each wrapper."""

import json
import re
import shutil

import cases
import pytest
import random_kernels
import random_probes
import toolchains


@pytest.fixture(scope="module")
def out(tmp_path_factory, early_clobbers):
    folder = tmp_path_factory.mktemp("cases")
    cases.generate(folder)
    return folder


def test_the_compilers_say_which_gpus_have_each(out):
    wrappers = cases.users_of(out)
    assert wrappers.keys() == {case.function for case in cases.CASES}
    needs = {name: wrappers[name]["min_arch"] for name in ("either", "total", "dot", "fence", "fused")}
    assert needs == {"either": 0, "total": 80, "dot": 61, "fence": 90, "fused": 53}
    assert (wrappers["either"]["older_below"], wrappers["fence"]["only_on"]) == (80, ["sm_90a"])
    instructions = {i["id"]: i for i in json.loads((out / "catalog.json").read_text())["instructions"]}
    assert (instructions["tp_dot"]["min_arch"], instructions["tp_dot"]["ptx_version"]) == (61, "5.0")
    assert sum(i["ptx_version"] == "8.1" and i["id"].startswith("sured") for i in instructions.values()) == 36


def test_a_function_for_a_newer_gpu_is_in_a_module_of_its_own(out):
    modules = {path.name: path.read_text() for path in (out / "bindings/ptx").glob("architectures*")}
    found = {name: re.findall(r"\.target (\w+)|\.func .*tp_(\w+)\(", text) for name, text in modules.items()}
    assert {name: " ".join(map("".join, words)) for name, words in found.items()} == {
        "architectures.sm_50.ptx": "sm_50 either",
        "architectures.ptx": "sm_61 dot either",
        "architectures.sm_80.ptx": "sm_80 dot either total",
        "architectures.sm_90a.ptx": "sm_90a dot either fence total",
    }


@pytest.mark.parametrize("language", ["llvm", "ptx", "julia", "numba"])
def test_each_language_takes_the_body_for_its_gpu(out, language, tmp_path):
    modules = cases.modules(out, language, "sm_75")
    assert set(re.findall(r"add\.s32 [^;]*, ([78]0);", "".join(modules))) == {"70"}
    for module in modules:
        toolchains.assemble(module, tmp_path)


def test_verify_fails_for_each_part_that_a_wrapper_loses(out, texprobe, tmp_path):
    shutil.copytree(out / "include", tmp_path / "include")
    catalog = json.loads((out / "catalog.json").read_text())
    damage = {
        "tp_step": ("meaning", '"=&r"', '"=r"'),
        "tp_cast_selector": ("meaning", "m == -56", "m == 200"),
        "tp_two_switches": ("meaning", "m == 2)", "m == 1)"),
        "tp_own_operand": ("meaning", '"r"(m)', '"r"(m ? 1 : 0)'),
        "tp_add_true": ("meaning", '"n"(1)', '"n"(-1)'),
        "tp_parts": ("meaning", ".b1", ".b2"),
        "tp_streaming": ("meaning", " volatile(", "("),
        "tp_publish": ("meaning", "st.volatile", "st"),
        "tp_two_stores": ("meaning", "*a = (int)r0;", "*a = (int)r0; *b = (int)r1;"),
        "tp_tex1Dfetch_float4": ("fetch", " volatile(", "("),
    }
    for name, (family, old, new) in damage.items():
        header = tmp_path / f"include/texprobe/device/wrappers/{family}.h"
        body = re.search(rf"^TP_INLINE [^\n]*\b{name}\(.*?^}}", header.read_text(), re.M | re.S)[0]
        assert old in body
        header.write_text(header.read_text().replace(body, body.replace(old, new)))
    (tmp_path / "include/texprobe/device.h").write_text(
        '#include "device/meaning.h"\n#include "device/fetch.h"\n'
    )
    catalog["wrappers"] = [w for w in catalog["wrappers"] if w["name"] in (*damage, "tp_eleven", "tp_add")]
    next(w for w in catalog["wrappers"] if w["name"] == "tp_eleven")["results"] = ["$9"]
    (tmp_path / "catalog.json").write_text(json.dumps(catalog))

    done = texprobe(
        "verify", "--json", "--out", tmp_path, "--probe", cases.HERE / "cases/meaning.cu", status=1
    )
    found = {f["wrapper"]: (f["language"], f["context"]) for f in json.loads(done.stdout)["findings"]}
    assert found == {
        **dict.fromkeys(damage, ("C", "alone")),
        "tp_step": ("C", "in a loop that feeds its result back"),
        "tp_streaming": ("C", "under a condition"),
        "tp_tex1Dfetch_float4": ("C", "under a condition"),
        "tp_eleven": ("PTX", "alone"),
    }


def test_a_random_probe_is_refused_by_the_scan_or_agrees_with_its_source(tmp_path, early_clobbers):
    functions = random_probes.probes(0, 40) | random_probes.probes(40, 10, risky=True)
    refused = random_kernels.generate(tmp_path, functions)
    assert refused and all(int(name[1:]) >= 40 and "wrapper" not in why for name, why in refused.items())
    assert len(cases.users_of(tmp_path / "out")) == len(functions) - len(refused)
