"""On a GPU: each function of cases/ gives its value in every language, and random probes agree."""

import json
import os
from pathlib import Path

import cases
import numpy as np
import pytest
import random_kernels
import toolchains

CARRIED = os.environ.get("TEXPROBE_KERNELS")


@pytest.fixture(scope="module")
def cupy():
    module = pytest.importorskip("cupy")
    if not module.cuda.is_available():
        pytest.skip("there is no GPU")
    return module


@pytest.fixture(scope="module")
def texprobe_is_built(build):
    if not (build / "texprobe").exists():
        pytest.skip("texprobe is not built")


@pytest.fixture(scope="module")
def out(cupy, request, tmp_path_factory):
    if CARRIED:
        return Path(CARRIED, "cases")
    request.getfixturevalue("texprobe_is_built")
    folder = tmp_path_factory.mktemp("cases")
    cases.generate(folder)
    return folder


def fields_of(call, slots):
    """A view of each argument's first field, and of the result's."""
    places = {a.parameter["name"]: (a.type, a.offsets[0]) for a in call.arguments}
    if call.result:
        places["result"] = call.result, call.offsets[0]
    return {name: slots[at : at + type.bits // 8].view(type.numpy) for name, (type, at) in places.items()}


@pytest.mark.parametrize("arch", cases.ARCHS)
@pytest.mark.parametrize("language", cases.LANGUAGES)
def test_each_case_gives_its_value(cupy, out, language, arch, tmp_path):
    if arch == "sm_90a" and cupy.cuda.Device().compute_capability != "90":
        pytest.skip("the GPU is no sm_90")
    texts = (
        json.loads((out / f"{language}.{arch}.json").read_text())
        if CARRIED
        else cases.modules(out, language, arch)
    )
    kernels = cases.kernels_for(cases.users_of(out), arch, language)
    got, wanted = [], []
    for number, text in enumerate(texts):
        (tmp_path / f"{number}.ptx").write_text(text)
    for case in cases.CASES:
        # Julia and Python return what a wrapper only writes, so there two pointers cannot be equal.
        returns_both = case.function == "two_stores" and language in ("julia", "numba")
        if arch not in case.archs or returns_both or (case.function, language) == ("fence", "numba"):
            continue
        kernel = kernels[case.function]
        number = next(i for i, text in enumerate(texts) if f"{kernel.name}(" in text)
        slots = np.zeros(kernel.size, np.uint8)
        slots[:4].view(np.int32)[0] = case.rounds
        for name, value in case.arguments.items():
            fields_of(kernel.calls[0], slots)[name][0] = value
        memory = cupy.array(slots)
        function = cupy.RawModule(path=str(tmp_path / f"{number}.ptx")).get_function(kernel.name)
        function((1,), (1,), (np.int64(memory.data.ptr),))
        fields = fields_of(kernel.calls[0], memory.get())
        got.append((case.function, {name: fields[name][0] for name in case.wanted}))
        wanted.append((case.function, case.wanted))
    assert got == wanted


def test_a_fetch_stays_under_its_condition(cupy, run, root, tmp_path):
    source, ptx = toolchains.HERE / "cases/guarded_fetch.cu", tmp_path / "guarded.ptx"
    run(toolchains.cuda_tool("nvcc"), "-ptx", "-I", root / "generated/include", source, "-o", ptx)
    total = cupy.zeros(1, np.float32)
    arguments = np.uint64(2**64 - 1), cupy.zeros(100, np.int32), total, np.int32(100)
    cupy.RawModule(path=str(ptx)).get_function("guarded")((1,), (1,), arguments)
    assert total.get()[0] == 100


def test_random_wrappers_leave_the_bytes_of_their_sources(cupy, texprobe_is_built, tmp_path):
    assert random_kernels.write(tmp_path, 0, 100, risky=False, has_guards=False) == {}
    assert random_kernels.compare(tmp_path, "sm_75") == (100, [])
