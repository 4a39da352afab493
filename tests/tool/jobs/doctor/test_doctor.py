"""texprobe doctor, with the real toolchain and with one part broken at a time."""

import re
import shlex

import pytest


@pytest.fixture
def doctor(texprobe, build):
    """Returns the findings as {subject: [(health, text with its fix)]}. The driver is a stand-in."""
    if not (build / "tests/tool/jobs/doctor/libcuda.so.1").exists():
        pytest.skip("built without TEXPROBE_RUNTIME")

    def call(*argv, status, driver="34", env=None):
        environment = {
            "LD_LIBRARY_PATH": build / "tests/tool/jobs/doctor",
            "FAKE_DRIVER": driver,
            **(env or {}),
        }
        done = texprobe("doctor", *argv, status=status, env=environment)
        findings = {}
        for subject, health, text in re.findall(r"^(\w+) +(\w+) +(.*(?:\n .*)*)", done.stdout, re.MULTILINE):
            assert health != "PROBLEM" or "fix: " in text
            findings.setdefault(subject, []).append((health, text))
        assert ("problem" in done.stderr) == ("PROBLEM" in done.stdout) == (status == 2)
        return findings

    return call


@pytest.fixture
def with_nvcc(doctor, toolkit_copy):
    """A toolkit whose nvcc is a script, and no clang, which saves the time of its probe."""
    programs = toolkit_copy.path / "bin"
    programs.unlink()
    programs.mkdir()

    def call(script, **options):
        if script is not None:
            (programs / "nvcc").write_text(f"#!/bin/sh\n{script}\n")
            (programs / "nvcc").chmod(0o755)
        return doctor("--cuda-path", toolkit_copy.path, "--clang", "/absent", status=2, **options)

    return call


def fix_of(finding):
    return finding[1].split("fix: ")[1]


def test_a_sound_toolchain(doctor, run, root, cuda_home, catalog, tmp_path):
    findings = doctor("--cuda-path", cuda_home, status=0, env={"TMPDIR": tmp_path})
    page = (root / "docs/install.md").read_text().split("$ texprobe doctor\n")[1].split("```")[0]
    assert list(findings) == list(dict.fromkeys(re.findall(r"^\w+", page, re.MULTILINE)))
    assert [found[0][0] for found in findings.values()] == ["ok"] * 5 + ["note"]
    release = re.search(r", V([\d.]+)", run(cuda_home / "bin/nvcc", "--version").stdout)[1]
    assert findings["nvcc"][0][1].startswith(f"{release} at ")
    assert f"CUDA {release.rsplit('.', 1)[0]} in {cuda_home.resolve()}" in findings["toolkit"][0][1]
    assert re.search(r"lowers \S+ to (\S+)", findings["probe"][0][1])[1] in str(catalog["instructions"])
    assert "no NVIDIA driver" in findings["gpu"][0][1]
    assert list(tmp_path.iterdir()) == []


def test_goes_on_after_problems_and_the_fixes_work(doctor, cuda_home, tmp_path):
    old = tmp_path / "clang"
    old.write_text("#!/bin/sh\necho clang version 14.0.6\n")
    old.chmod(0o755)
    findings = doctor("--clang", old, "--cuda-path", tmp_path, status=2, env={"CUDA_HOME": cuda_home})
    assert list(findings) == ["clang", "toolkit", "gpu"]
    assert "clang 14.0.6 cannot read" in findings["clang"][0][1]
    assert "is not a CUDA toolkit" in findings["toolkit"][0][1]
    assert (
        findings["toolkit"][1] == ("note", findings["toolkit"][1][1])
        and "not used" in findings["toolkit"][1][1]
    )
    fixes = [word for name in ("clang", "toolkit") for word in shlex.split(fix_of(findings[name][0]))[2:]]
    findings = doctor(*fixes, "--arch", "sm_999", status=2)
    assert findings["clang"][0][0] == findings["toolkit"][0][0] == "ok"
    assert findings["probe"][0][0] == findings["nvcc"][0][0] == "PROBLEM"
    assert re.fullmatch(r"texprobe doctor --arch sm_\d+", fix_of(findings["probe"][0]))
    assert re.fullmatch(r"texprobe doctor --arch sm_\d+", fix_of(findings["nvcc"][0]))


def test_headers_that_clang_cannot_compile(doctor, toolkit_copy):
    toolkit_copy.edit(
        "cuda_runtime.h", "#define __CUDA_RUNTIME_H__", "#define __CUDA_RUNTIME_H__\n#error too new"
    )
    (toolkit_copy.path / "bin").unlink()
    (toolkit_copy.path / "bin").mkdir()
    findings = doctor("--cuda-path", toolkit_copy.path, status=2)
    assert findings["probe"][0][0] == "PROBLEM" and "too new" in findings["probe"][0][1]
    assert findings["nvcc"][0][0] == "note" and "cuda-nvcc-" in fix_of(findings["nvcc"][0])


def test_a_host_compiler_that_nvcc_refuses(with_nvcc):
    findings = with_nvcc("echo '#error -- unsupported GNU version!' >&2; exit 1")
    assert "references" not in findings
    # CUDA 12.4, which refuses the most compilers, does not read NVCC_CCBIN.
    assert "export NVCC_PREPEND_FLAGS='-ccbin " in fix_of(findings["nvcc"][0])


@pytest.mark.parametrize(
    ("headers", "program", "fix"),
    [
        ("lib/python3.11/site-packages/nvidia/cu13", "python3.11", "{env}/bin/python3.11 -m pip install "),
        ("targets/x86_64-linux", "micromamba", "micromamba install -p {env} "),
    ],
)
def test_half_a_toolkit_is_completed_where_it_is(doctor, tmp_path, headers, program, fix):
    env = tmp_path / "env"
    for folder in (f"{headers}/include", "bin", "conda-meta"):
        (env / folder).mkdir(parents=True)
    (env / "lib64").symlink_to("lib")
    (env / headers / "include/cuda_runtime_api.h").write_text("#define CUDART_VERSION 13000")
    (env / "bin" / program).touch(0o755)
    finding = doctor("--cuda-path", env, status=2, env={"PATH": env / "bin"})["toolkit"][0]
    assert fix_of(finding).startswith(fix.format(env=env))
    assert finding[1].count(" install ") == 1 and "lib64" not in finding[1]


SIGNS = [
    ".texref probe_texture",
    ".surfref probe_surface",
    "[probe_texture,",
    "[probe_surface,",
    "tp_probe_registered",
]


def nvcc_that_writes(signs):
    return f"""case $* in
        *references.cu) echo '{" ".join(signs)}' | tee "$6/references.ptx" >"$6/references.o" ;;
        --list-gpu-code) printf 'sm_90\\nsm_75\\n' ;;
    esac"""


@pytest.mark.parametrize("dropped", SIGNS)
def test_a_toolkit_that_dropped_references(with_nvcc, dropped):
    ((health, text),) = with_nvcc(nvcc_that_writes(sign for sign in SIGNS if sign != dropped))["references"]
    assert health == "PROBLEM" and f'lacks "{dropped}"' in text


def test_a_toolkit_that_rejects_references(with_nvcc):
    ((health, text),) = with_nvcc("case $* in *references.cu) echo no such type >&2; exit 1 ;; esac")[
        "references"
    ]
    assert health == "PROBLEM" and "no such type" in text


@pytest.mark.parametrize(
    ("driver", "health", "text", "count"),
    [
        ("0 99010 86", "ok", "(sm_86), with a driver for CUDA 99.1", 2),
        ("0 11080 86", "PROBLEM", "CUDA 11.8, cannot run what CUDA", 2),
        ("0 99010 61", "PROBLEM", "is older than sm_75", 2),
        ("100", "note", "the driver sees none", 1),
        ("803", "PROBLEM", "driver mismatch (error 803)", 1),
        ("999", "PROBLEM", "no reason (error 999)", 1),
    ],
)
def test_gpus(with_nvcc, driver, health, text, count):
    findings = with_nvcc(nvcc_that_writes(SIGNS), driver=driver)
    assert findings["references"][0][0] == "ok"
    assert [(found, text in words) for found, words in findings["gpu"]] == [(health, True)] * count
    assert count == 1 or findings["gpu"][1][1].startswith("Card 11")
    assert "\033" not in findings["gpu"][0][1]


@pytest.mark.parametrize(
    ("toolkit", "driver", "health", "fix"),
    [
        (13000, 12040, "PROBLEM", "cuda-version=12.4 "),
        (13000, 11080, "PROBLEM", "nvidia-driver"),
        (13020, 13000, "note", "-DCMAKE_CUDA_ARCHITECTURES=86"),
    ],
)
def test_a_driver_that_is_older_than_the_toolkit(with_nvcc, toolkit_copy, toolkit, driver, health, fix):
    toolkit_copy.edit("cuda_runtime_api.h", "define CUDART_VERSION", f"define CUDART_VERSION {toolkit} //")
    finding = with_nvcc(nvcc_that_writes(SIGNS), driver=f"0 {driver} 86")["gpu"][0]
    assert finding[0] == health and fix in fix_of(finding)


def test_the_program_does_not_link_the_driver(run, build):
    assert "libcuda" not in run("ldd", build / "texprobe").stdout
