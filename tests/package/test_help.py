"""The man page and the completions say what --help says."""

import os
import pty
import re
import select
import shutil

import pytest

COMMON = {"-q", "--quiet", "-h", "--help"}
OPTION = r"(?<![\w-])(--[a-z][a-z-]*|-[A-Za-z])"


@pytest.fixture(scope="module")
def commands(texprobe):
    """Each command with the options that its help lists."""
    names = re.findall(r"^  (\w+)  ", texprobe("--help").stdout, re.MULTILINE)
    assert {"generate", "doctor"} <= set(names)
    tables = {name: texprobe(name, "--help").stdout.split("\nOptions:\n")[1] for name in names}
    return {
        name: {option for row in table.splitlines() for option in re.findall(OPTION, row[:24])}
        for name, table in tables.items()
    }


@pytest.fixture(scope="module")
def page(build):
    return build / "packaging/texprobe.1"


def test_man_page_has_each_command_with_its_options(commands, page):
    text = page.read_text().replace("\\-", "-")
    sections = dict(re.findall(r"^\.SS (\w+).*?^Options: ([^\n]*)", text, re.MULTILINE | re.DOTALL))
    assert {name: set(sections.get(name, "").split()) | COMMON for name in commands} == commands
    terms = re.findall(r"^\.TP\n(.*)", text.split(".SH OPTIONS")[1].split(".SH")[0], re.MULTILINE)
    assert set(re.findall(OPTION, " ".join(terms))) == COMMON.union(*map(str.split, sections.values()))


@pytest.mark.skipif(not shutil.which("groff"), reason="no groff")
def test_man_page_renders_without_a_warning(run, texprobe, page):
    done = run("groff", "-man", "-ww", "-Tutf8", page)
    assert done.stderr == ""
    assert texprobe("--version").stdout.strip() in done.stdout


class Shell:
    """A real shell on a terminal, which is typed into."""

    def __init__(self, argv, setup, folder, path):
        self.process, self.terminal = pty.fork()
        if not self.process:
            os.chdir(folder)
            os.execvpe(argv[0], argv, {"PATH": path, "HOME": str(folder), "TERM": "dumb", "COLUMNS": "200"})
        self.type(f"stty columns 200 rows 100; PS1='ready '; {setup}")

    def type(self, keys):
        os.write(self.terminal, f"{keys}\necho fini''shed\n".encode())
        seen = ""
        # Until the prompt is back, the terminal would take the next control keys for itself.
        while "ready" not in seen.partition("finished")[2]:
            assert select.select([self.terminal], [], [], 60)[0], seen
            seen += os.read(self.terminal, 65536).decode()
        return seen

    def offers(self, line):
        return self.type(f"{line}\t\x15").replace(line, "")

    def completes(self, line):
        return re.search(r"\n(texprobe [^\r\n]*?) *!END", self.type(f"{line}\t\x01echo; echo \x05 '!'END"))[1]


@pytest.fixture(scope="module", params=["bash", "zsh"])
def shell(request, root, build, cuda_home, tmp_path_factory):
    if not shutil.which(request.param):
        pytest.skip(f"no {request.param}")
    folder = tmp_path_factory.mktemp("shell")
    (folder / "toolkit").mkdir()
    (folder / "tool.cu").touch()
    (folder / "mine.cu").touch()
    shutil.copy(root / f"packaging/completion.{request.param}", folder / "_texprobe")
    argv, setup = {
        "bash": (["bash", "--norc"], "bind 'set show-all-if-ambiguous on'; source _texprobe"),
        "zsh": (
            ["zsh", "-f"],
            "bindkey -e; unsetopt list_ambiguous; fpath+=$PWD; autoload compinit; compinit -u -D",
        ),
    }[request.param]
    shell = Shell(argv, setup, folder, f"{build}:{cuda_home}/bin:{os.environ['PATH']}")
    yield shell
    os.close(shell.terminal)
    os.waitpid(shell.process, 0)


def test_completion_offers_each_command_and_its_options(shell, commands):
    assert set(commands) <= set(shell.offers("texprobe ").split())
    for name, options in commands.items():
        offered = set(re.findall(r"(?<!\S)(--[a-z][a-z-]*|-[A-Za-z])", shell.offers(f"texprobe {name} -")))
        assert offered == options, name


@pytest.mark.parametrize(
    ("typed", "completed"),
    [
        ("gen", "generate"),
        ("generate --no", "generate --no-cache"),
        ("generate --cuda-path too", "generate --cuda-path toolkit"),
        ("generate --cuda-path=too", "generate --cuda-path=toolkit"),
        ("generate --probe mi", "generate --probe mine.cu"),
        ("doctor --arch sm_9", "doctor --arch sm_90"),
        ("doctor mi", "doctor mine.cu"),
        ("generate mi", "generate mi"),
    ],
)
def test_completion_knows_the_values(shell, typed, completed):
    assert shell.completes(f"texprobe {typed}").rstrip("/") == f"texprobe {completed}"
