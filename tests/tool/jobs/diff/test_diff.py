"""`texprobe diff`, on a changed copy of the toolkit and on changed catalogs."""

import copy
import json
import re

import pytest

TEXTURES = "texture_indirect_functions.h"


def test_a_changed_toolkit_gives_exactly_its_changes(texprobe, toolkit_copy, root):
    header = (toolkit_copy.path / "include/cuda_runtime_api.h").read_text()
    version = re.search(r"define CUDART_VERSION +\d+", header)[0]
    toolkit_copy.edit("cuda_runtime_api.h", version, version[:-2] + "70")  # which is no change
    toolkit_copy.edit(TEXTURES, " tex1DLod(", " tex1DLevel(")
    toolkit_copy.edit(TEXTURES, '"__itex2DLayered", ptr, obj, x, y,', '"__itex2DLayered", ptr, obj, y, x,')
    toolkit_copy.edit(TEXTURES, '"__itex3D", ptr', '"__itexCubemap", ptr')
    toolkit_copy.edit(
        TEXTURES,
        "T tex1DLayered(cudaTextureObject_t texObject, float x, int layer)",
        "T tex1DLayered(cudaTextureObject_t texObject, int layer, float x)",
    )
    toolkit_copy.edit(
        "surface_indirect_functions.h",
        "template<> struct __nv_isurf_trait<short2> { typedef void type; };",
        "",
    )
    lines = texprobe("diff", root / "generated", toolkit_copy.path, status=1).stdout.splitlines()
    geometries = ["1DLayered", "1D", "2DLayered", "2D", "3D", "CubemapLayered", "Cubemap"]
    surfaces = ", ".join(f"surf{shape}{access}" for shape in geometries for access in ("read", "write"))
    assert lines == [
        "removed  tex1DLod for all 29 types",
        f"removed  short2 for 14 functions: {surfaces}",
        "added    tex1DLevel for all 29 types",
        "changed  tex3D for all 29 types: instruction tex.3d.v4.s32.f32 (volatile) -> "
        "tex.cube.v4.s32.f32 (volatile) (1 of 3 forms)",
        "changed  tex1DLayered for all 29 types: signature T(texture texture, float x, int layer) -> "
        "T(texture texture, int layer, float x); pointer_form yes -> no",
        "changed  tex2DLayered for all 29 types: operands {$0, $1, $2, $3}, [texture, {layer, x, y, y}] -> "
        "{$0, $1, $2, $3}, [texture, {layer, y, x, x}]",
    ]
    shown = re.findall(r"^(?:removed|added|changed)  .*", (root / "docs/upgrading.md").read_text(), re.M)
    assert shown and set(shown) <= set(lines)

    result = json.loads(
        texprobe("diff", root / "generated/catalog.json", toolkit_copy.path, "--json", status=1).stdout
    )
    assert result["new"]["toolkit"].endswith(".7")
    assert len(result["changes"]) == len(lines)


class Edit:
    def __init__(self, catalog):
        self.catalog = copy.deepcopy(catalog)

    def wrapper(self, name):
        return next(wrapper for wrapper in self.catalog["wrappers"] if wrapper["name"] == name)

    def instruction(self, name):
        return next(instruction for instruction in self.catalog["instructions"] if instruction["id"] == name)


@pytest.fixture
def edit(catalog):
    return Edit(catalog)


@pytest.fixture
def diff(texprobe, root, edit, tmp_path):
    def call(*argv, status=1, backwards=False):
        path = tmp_path / "new catalog.json"
        path.write_text("\ufeff" + json.dumps(edit.catalog, indent=1), newline="\r\n")
        pair = [root / "generated", path]
        return texprobe("diff", *(reversed(pair) if backwards else pair), *argv, status=status).stdout

    return call


def test_order_layout_and_provenance_are_no_difference(diff, edit):
    edit.catalog["wrappers"].reverse()
    edit.catalog["provenance"] = {"toolkit": "99.0", "clang": "99"}
    assert diff(status=0) == ""


def test_a_renamed_parameter_changes_the_signature_alone(diff, edit):
    wrapper = edit.wrapper("tp_tex1D_float")
    wrapper["parameters"][1]["name"] = wrapper["steps"][0]["inputs"][1] = "u"
    assert (
        diff()
        == "changed  tex1D for float: signature T(texture texture, float x) -> T(texture texture, float u)\n"
    )


@pytest.mark.parametrize(
    ("key", "value", "shown"),
    [
        ("results", ["$1", "$0"], "results {$0, $1}, *isResident"),
        ("min_arch", 75, "min_arch sm_60 -> sm_75"),
        ("pointer_form", False, "pointer_form yes -> no"),
        ("shim", None, "shim sparse_gather -> none"),
        ("family", "gather", "source tex2Dgather (sparse) in sparse, from toolkit -> "),
        (
            "selector",
            {"parameter": "comp", "cases": [1, 0, 2, 3]},
            "cases comp in {0, 1, 2, 3} -> comp in {1, 0,",
        ),
    ],
)
def test_each_aspect_of_a_wrapper(diff, edit, key, value, shown):
    edit.wrapper("tp_tex2Dgather_sparse_int2")[key] = value
    (line,) = diff().splitlines()
    assert line.startswith(f"changed  tex2Dgather (sparse) for int2: {shown}")


def test_an_instruction_changes_all_who_use_it(diff, edit):
    del edit.instruction("suld.b.1d.b64.trap")["volatile"]
    (line,) = diff().splitlines()
    assert line.startswith("changed  surf1Dread for longlong, longlong1, ulonglong, ulonglong1: instruction ")
    assert line.endswith("| suld.b.1d.b64.trap")


def test_enums_and_calls_without_a_wrapper(diff, edit):
    edit.catalog["enums"][0]["values"].append({"name": "cudaBoundaryModeWrap", "value": 3})
    edit.catalog["unlowered"].append({"call": "tex4D<\x1b[31m>", "reason": "no"})
    added, changed = diff().splitlines()
    assert added.startswith("added    calls that clang cannot lower: tex4D<") and "\x1b" not in added
    assert changed.startswith("changed  enum cudaSurfaceBoundaryMode: values ")
    assert changed.endswith("cudaBoundaryModeWrap = 3}")
    assert diff(backwards=True).startswith("removed  calls that clang cannot lower")


def test_json(diff, edit, root):
    edit.catalog["wrappers"].remove(edit.wrapper("tp_tex3D_int"))
    edit.wrapper("tp_tex1D_int")["min_arch"] = edit.wrapper("tp_tex1D_uint")["min_arch"] = 80
    result = json.loads(diff("--json"))
    removed, changed = result["changes"]
    assert removed == {
        "kind": "removed",
        "subject": "function",
        "names": ["tex3D"],
        "elements": ["int"],
        "wrappers": ["tp_tex3D_int"],
        "details": [],
    }
    assert changed["details"] == [
        {"aspect": "min_arch", "old": "any", "new": "sm_80", "wrappers": ["tp_tex1D_int", "tp_tex1D_uint"]}
    ]
    manual = (root / "docs/upgrading.md").read_text()
    assert [key for key in [*result, *changed, *changed["details"][0]] if f"`{key}`" not in manual] == []


def test_bad_input(texprobe, root, tmp_path):
    def message(*operands):
        return texprobe("diff", root / "generated", *operands, status=2).stderr

    assert "needs OLD NEW" in message()
    assert "cannot read" in message(tmp_path / "nothing")
    assert "has no catalog.json and is not a whole CUDA toolkit" in message(tmp_path)
    (tmp_path / "catalog.json").write_text("[1")
    assert "catalog.json" in message(tmp_path)
