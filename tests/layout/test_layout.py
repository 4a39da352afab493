"""Each folder of src/ uses only what is below it in docs/architecture.md, and no modules form a circle."""

import ast
import collections
import graphlib
import re
from pathlib import Path

import pytest

PRODUCTS = ["tool", "bench", "python", "legacy", "runtime"]
STAGES = ["cli", "jobs", "survey", "emit", "toolchain", "catalog", "ptx", "util"]
C_SUFFIXES = {".c", ".h", ".cpp", ".hpp", ".cu", ".cuh", ".def"}


def includes(src):
    """Each include between two files of `src`, as a pair of paths under it."""
    files = [path for path in src.rglob("*") if path.suffix in C_SUFFIXES]
    for file in files:
        product = src / file.relative_to(src).parts[0]
        # The last are on no include path today. Adding one there must not get a file past this test.
        folders = [file.parent, product, *src.glob("*/include"), src, *src.iterdir()]
        for name in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', file.read_text(), re.M):
            found = next((folder / name for folder in folders if (folder / name).is_file()), None)
            if found:
                yield file.relative_to(src), found.resolve().relative_to(src.resolve())


def imports(src):
    """The same for the imports of the Python package, those inside functions too."""
    package = src / "python/texprobe"
    for file in package.glob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.ImportFrom) and node.level == 1:
                for name in [node.module] if node.module else [alias.name for alias in node.names]:
                    yield file.relative_to(src), (package / f"{name}.py").relative_to(src)


def runs_upwards(user, used):
    if user.parts[0] != used.parts[0]:
        return PRODUCTS.index(user.parts[0]) > PRODUCTS.index(used.parts[0])
    if user.parts[0] != "tool":
        return False
    # An emitter sees the catalog alone, so it runs no compiler.
    if (user.parts[1], used.parts[1]) == ("emit", "toolchain"):
        return True
    return STAGES.index(user.parts[1]) > STAGES.index(used.parts[1])


def find_circle(edges):
    """A file and its header are one module."""
    graph = {}
    for user, used in ((user.with_suffix(""), used.with_suffix("")) for user, used in edges):
        if user != used:
            graph.setdefault(user, set()).add(used)
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return None


def test_src_names_the_products(root):
    assert sorted(path.name for path in (root / "src").iterdir()) == sorted(PRODUCTS)
    assert sorted(path.name for path in (root / "src/tool").iterdir() if path.is_dir()) == sorted(STAGES)


def test_the_manual_gives_this_order(root):
    tree = re.search(r"^    src/\n(.*?)\n\n", (root / "docs/architecture.md").read_text(), re.M | re.S)[1]
    assert re.findall(r"^ {6}(\w+)/", tree, re.M) == PRODUCTS
    assert re.findall(r"^ {8}(\w+)/", tree, re.M)[: len(STAGES)] == STAGES


def test_every_include_runs_downwards(root):
    edges = list(includes(root / "src"))
    assert len(edges) > 300
    assert [f"{user} includes {used}" for user, used in edges if runs_upwards(user, used)] == []


@pytest.mark.parametrize("edges", [includes, imports])
def test_no_modules_form_a_circle(root, edges):
    found = list(edges(root / "src"))
    assert found and not find_circle(found)


@pytest.mark.parametrize(
    ("user", "spelling", "used"),
    [
        ("tool/util/a.c", '"catalog/b.h"', "tool/catalog/b.h"),
        ("tool/emit/a.c", '"toolchain/b.h"', "tool/toolchain/b.h"),
        ("runtime/a.c", "<texprobe/b.h>", "legacy/include/texprobe/b.h"),
        ("runtime/cpu/a.c", '"../../bench/b.h"', "bench/b.h"),
        ("bench/a.cu", '"util/b.h"', "tool/util/b.h"),
    ],
)
def test_an_include_that_runs_upwards_is_seen(tmp_path, user, spelling, used):
    for path, text in ((user, f"#include {spelling}\n"), (used, "")):
        (tmp_path / path).parent.mkdir(parents=True)
        (tmp_path / path).write_text(text)
    assert list(includes(tmp_path)) == [(Path(user), Path(used))]
    assert runs_upwards(Path(user), Path(used))


def test_a_circle_through_headers_is_seen():
    edges = [(Path("a.c"), Path("a.h")), (Path("a.c"), Path("b.h")), (Path("b.c"), Path("a.h"))]
    assert find_circle(edges) and not find_circle(edges[:2])


def test_no_two_stages_define_one_name(run, build):
    """The linker takes whichever of the two it meets first in a static library, and says nothing."""
    symbols = run("nm", "--extern-only", "--defined-only", build / "src/tool/libtexprobe_stages.a").stdout
    names = re.findall(r"^\w+ [TDRB] (\w+)$", symbols, re.M)
    assert len(names) > 300
    assert [name for name, count in collections.Counter(names).items() if count > 1] == []
