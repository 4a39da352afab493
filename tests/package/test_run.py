"""./run on machines that lack things: its PATH holds only the shell's tools and stand-ins that keep a log."""

import shutil

import pytest

SHELL_TOOLS = "bash cat dirname env head ln mkdir mv nproc realpath rm sed sort touch"
WORKING = {
    "gcc": "echo 12",
    "getconf": "echo glibc 2.36",
    "make": "",
    "g++": "",
    "ninja": "",
    "ctest": "",
    "pkg-config": "",
    "id": "echo 0",
    "python3": 'case $* in *sys.executable*) echo "$0" ;; esac',
    "llvm-config": 'case $1 in --version) echo 22.1.0 ;; --*dir) echo "$MACHINE/llvm" ;; esac',
    "cmake": """case $1 in
        --version) echo cmake version 3.25.1 ;;
        -S) mkdir -p "$4/data"; touch "$4/CMakeCache.txt"; ln -sf "$MACHINE/bin/texprobe" "$4" ;;
    esac""",
    "texprobe": "exit 1",
    "apt-get": 'case $* in *-y*) mv "$MACHINE"/absent/* "$MACHINE/bin" ;; esac',
    "micromamba": 'mv "$MACHINE"/absent/* "$MACHINE/bin"',
}


class Machine:
    def __init__(self, path, run):
        self.path, self.run_program = path, run
        for name, body in WORKING.items():
            self.add(f"bin/{name}", body)
        for name in SHELL_TOOLS.split():
            (path / "bin" / name).symlink_to(shutil.which(name))
        self.add("cuda/bin/nvcc", "echo Cuda compilation tools, release 13.0, V13.0.88")
        for name in (
            "llvm/clang",
            "llvm/llvm-c/Core.h",
            "llvm/clang-c/Index.h",
            "cuda/include/cuda_runtime_api.h",
            "cuda/lib64/libcudart.so",
        ):
            self.add(name, "")
        (path / "absent").mkdir()

    def add(self, name, body):
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f'#!/bin/sh\necho "{file.name} $*" >>"$MACHINE/log"\n{body}\n')
        file.chmod(0o755)

    def lacks(self, *names):
        for name in names:
            (self.path / "bin" / name).rename(self.path / "absent" / name)

    def run(self, *argv, status=0, **variables):
        (self.path / "log").write_text("")
        variables = {
            "PATH": self.path / "bin",
            "MACHINE": self.path,
            "CUDA_HOME": self.path / "cuda",
            **variables,
        }
        command = [shutil.which("env"), "-i", *(f"{name}={value}" for name, value in variables.items())]
        done = self.run_program(*command, "./run", *argv, status=status, cwd=self.path / "checkout")
        self.log = (self.path / "log").read_text()
        return done.stderr


@pytest.fixture
def machine(root, run, tmp_path):
    path = tmp_path / "a machine"
    shutil.copytree(root / "scripts", path / "checkout/scripts")
    shutil.copy(root / "run", path / "checkout")
    return Machine(path, run)


def test_with_everything_present_it_installs_nothing(machine):
    machine.add("bin/id", "echo 1000")
    assert machine.run("test", "-R", "one two") == ""
    assert "-DTEXPROBE_WERROR=ON" in machine.log and "-DTEXPROBE_TESTS=ON" in machine.log
    assert machine.log.splitlines()[-1].endswith("-R one two")
    assert not any(word in machine.log for word in ("apt-get", "micromamba", "pip install"))
    assert not (machine.path / "checkout/.deps").exists()


def test_generate_passes_on_options_and_status(machine):
    machine.run("generate", "--check", status=1)
    assert machine.log.splitlines()[-1] == "texprobe generate --out generated --check"
    machine.run("generate", status=1)
    assert "cmake -S" not in machine.log


def test_a_failed_build_is_trouble(machine):
    machine.add("bin/cmake", '[ "$1" = --version ] && echo cmake version 3.25.1')
    machine.run("generate", "--check", status=2)


def test_another_toolkit_configures_afresh(machine):
    machine.run("build")
    (machine.path / "cuda").rename(machine.path / "other")
    assert "afresh" in machine.run("build", CUDA_HOME=machine.path / "other")
    assert "--fresh" in machine.log


def test_apt_installs_only_what_is_missing(machine):
    machine.lacks("llvm-config", "ninja")
    said = machine.run("build")
    assert said == "run: installing with apt: ninja-build clang-22 libclang-22-dev llvm-22-dev\n"
    assert "cmake --build" in machine.log


def test_apt_goes_through_sudo(machine):
    machine.add("bin/id", "echo 1000")
    machine.add("bin/sudo", '[ "$1" = true ] || "$@"')
    machine.lacks("ninja")
    machine.run("build")
    assert "sudo env DEBIAN_FRONTEND=noninteractive apt-get install" in machine.log


@pytest.mark.parametrize("obstacle", ["no apt", "no root", "no package", "asked for"])
def test_conda_forge_where_apt_cannot(machine, obstacle):
    machine.lacks("llvm-config")
    if obstacle == "no apt":
        (machine.path / "bin/apt-get").unlink()
    elif obstacle == "no root":
        machine.add("bin/id", "echo 1000")
    elif obstacle == "no package":
        machine.add("bin/apt-get", '[ "$1" = update ]')
    said = machine.run("build", TEXPROBE_INSTALLER="conda" if obstacle == "asked for" else "")
    assert "installing from conda-forge" in said and "clangdev=22" in said
    assert "--override-channels --channel conda-forge clangxx=22" in machine.log


@pytest.mark.parametrize("installer", ["", "none"])
def test_without_an_installer_it_says_what_to_install(machine, installer):
    if not installer:
        machine.lacks("micromamba")
        machine.add("bin/id", "echo 1000")
    machine.add("bin/llvm-config", "echo 14.0.6")
    machine.lacks("ninja")
    said = machine.run("build", status=2, TEXPROBE_INSTALLER=installer)
    assert "sudo apt-get install ninja-build clang-22 libclang-22-dev llvm-22-dev\n" in said
    assert "-c conda-forge ninja clangxx=22 clangdev=22 llvmdev=22\n" in said
    assert "cmake -S" not in machine.log and "apt-get install -y" not in machine.log


@pytest.mark.parametrize(
    ("manager", "advice"),
    [
        ("dnf", "sudo dnf install ninja-build clang clang-devel llvm-devel\n"),
        ("pacman", "sudo pacman -S --needed ninja clang llvm\n"),
        ("apt-get", "again:\n    conda create"),  # as on Ubuntu 24.04, whose apt has no such LLVM
    ],
)
def test_the_advice_is_the_distributions_own(machine, manager, advice):
    machine.lacks("apt-get", "micromamba", "ninja", "llvm-config")
    machine.add(f"bin/{manager}", '[ "$1" = update ]')
    said = machine.run("build", status=2)
    assert advice in said and "sudo apt-get" not in said


def test_apt_installs_the_llvm_that_it_has(machine):
    machine.lacks("llvm-config")
    machine.add("bin/apt-get", "case $* in *-22*) exit 1 ;; esac; " + WORKING["apt-get"])
    assert "with apt: clang-21 libclang-21-dev llvm-21-dev" in machine.run("build")


@pytest.mark.parametrize("version", ["20.1.8", "24.0.0"])
def test_an_llvm_that_cannot_work_is_passed_over(machine, version):
    machine.add("bin/named", WORKING["llvm-config"].replace("22.1.0", version))
    assert "passing over TEXPROBE_LLVM_CONFIG" in machine.run("build", TEXPROBE_LLVM_CONFIG="named")
    assert f"-DTEXPROBE_LLVM_CONFIG={machine.path}/bin/llvm-config " in machine.log


def test_a_toolkit_that_clashes_with_the_machine_is_passed_over(machine):
    shutil.copytree(machine.path / "cuda", machine.path / "clashing")
    machine.add("clashing/bin/nvcc", '[ "$1" = --version ] && echo release 13.0 || ! echo "error: rsqrt" >&2')
    said = machine.run("build", CUDA_HOME=machine.path / "clashing", CUDA_PATH=machine.path / "cuda")
    assert "its nvcc cannot compile here: error: rsqrt" in said
    assert f"-DCUDAToolkit_ROOT={machine.path}/cuda " in machine.log


def test_an_nvcc_on_path_that_is_a_script_is_asked(machine):
    machine.add("bin/nvcc", 'echo "#$ _HERE_=$MACHINE/cuda/bin" >&2')
    machine.run("build", CUDA_HOME="")
    assert f"-DCUDAToolkit_ROOT={machine.path}/cuda " in machine.log


@pytest.mark.parametrize(
    ("gcc", "glibc", "release"), [("12", "2.36", "13.0"), ("15", "2.42", "13.2"), ("16", "2.43", "13")]
)
def test_the_toolkit_to_install_suits_gcc_and_glibc(machine, run, gcc, glibc, release):
    machine.add("bin/gcc", f"echo {gcc}")
    machine.add("bin/getconf", f"echo glibc {glibc}")
    script = "project=. && source scripts/dependencies.sh && release_to_install"
    environment = {"PATH": machine.path / "bin", "MACHINE": machine.path, "CUDAHOSTCXX": ""}
    assert run("bash", "-c", script, env=environment, cwd=machine.path / "checkout").stdout == f"{release}\n"


def test_what_conda_cannot_put_in_a_path_with_a_space(machine):
    machine.add("bin/pkg-config", '[ "$2" = check ]')
    said = machine.run("build", status=2, TEXPROBE_INSTALLER="conda")
    assert "sudo apt-get install libjansson-dev\n" in said and "a path without a space" in said
    assert "micromamba" not in machine.log and "conda create" not in said


def test_a_stale_variable_is_passed_over_aloud(machine):
    said = machine.run("build", CUDA_HOME=machine.path / "gone", CUDA_PATH=machine.path / "cuda")
    assert "passing over CUDA_HOME" in said
    assert f"-DCUDAToolkit_ROOT={machine.path}/cuda " in machine.log


def test_a_toolkit_that_cmake_cannot_link_is_passed_over(machine):
    shutil.copytree(machine.path / "cuda", machine.path / "wheels")
    (machine.path / "wheels/lib64/libcudart.so").rename(machine.path / "wheels/lib64/libcudart.so.13")
    said = machine.run("build", CUDA_HOME=machine.path / "wheels", CUDA_PATH=machine.path / "cuda")
    assert "passing over CUDA_HOME" in said and "libcudart.so" in said
    assert f"-DCUDAToolkit_ROOT={machine.path}/cuda " in machine.log


def test_missing_python_packages_go_into_an_environment(machine):
    machine.add(
        "bin/python3",
        """case $* in
            *sys.executable*) echo "$0" ;;
            *find_spec*) echo pytest ;;
            "-m venv"*) mkdir -p "$5/bin"; ln -s "$0" "$5/bin/python" ;;
        esac""",
    )
    assert "installing with pip into" in machine.run("test")
    assert f"-DPython3_EXECUTABLE={machine.path}/checkout/.deps/python/bin/python" in machine.log
    assert "-m pip install pytest" in machine.run("test", status=2, TEXPROBE_INSTALLER="none")


def test_wrong_use(machine):
    assert machine.run("tset", status=2).startswith("Usage: ./run generate")
    assert "Use apt, conda or none" in machine.run("build", status=2, TEXPROBE_INSTALLER="yum")


@pytest.mark.skipif(not shutil.which("actionlint"), reason="no actionlint")
def test_workflows_pass_actionlint(run, root):
    workflows = list(root.glob(".github/workflows/*.yml"))
    assert any("schedule:" in path.read_text() and "scripts/matrix" in path.read_text() for path in workflows)
    run("actionlint", *workflows)


def test_slow_tests_are_left_out_only_when_nothing_is_asked(machine):
    assert "`./run test -L slow`" in machine.run("test")
    assert machine.log.endswith("--label-exclude slow\n")
    machine.run("test", "-R", "package")
    assert machine.log.endswith("--no-tests=error -R package\n")
