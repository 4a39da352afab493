"""The output follows a changed copy of the toolkit."""

import json

TEXTURES = "texture_indirect_functions.h"


def test_the_header_follows_the_toolkit(texprobe, toolkit_copy, tmp_path, catalog):
    def generate():
        done = texprobe("generate", "--cuda-path", toolkit_copy.path, "--out", tmp_path / "out")
        changed = json.loads((tmp_path / "out/catalog.json").read_text())
        folder = tmp_path / "out/include/texprobe/device/wrappers"
        return done, changed, "".join(path.read_text() for path in folder.iterdir())

    assert generate()[1]["wrappers"] == catalog["wrappers"]  # and now there is a cache entry to go stale

    toolkit_copy.edit(TEXTURES, " tex1DLod(", " tex1DAtLevel(")
    toolkit_copy.edit(
        TEXTURES,
        "tex2DLayered(cudaTextureObject_t texObject, float x, float y, int layer)",
        "tex2DLayered(cudaTextureObject_t texObject, int layer, float y, float x)",
    )
    toolkit_copy.edit(TEXTURES, '"__itex3D", ptr, obj, x, y, z', '"__itex3D", ptr, obj, z, y, x')
    toolkit_copy.edit(TEXTURES, "template<> struct __nv_itex_trait<short2> { typedef void type; };", "")
    toolkit_copy.edit(TEXTURES, "__CUDA_ARCH__ >= 600", "__CUDA_ARCH__ >= 750")
    toolkit_copy.edit(TEXTURES, '"__itexCubemapLod"', '"__itexFromTheFuture"')
    toolkit_copy.edit("surface_indirect_functions.h", " surfCubemapread(", " surfDiceRead(")
    done, changed, header = generate()
    wrappers = {wrapper["name"]: wrapper for wrapper in changed["wrappers"]}

    assert "float4 tp_tex1DAtLevel_float4(tp_handle texture, float x, float level)" in header
    assert "tp_tex1DLod_" not in header

    assert "tp_tex2DLayered_float4(tp_handle texture, int layer, float y, float x)" in header
    assert wrappers["tp_tex2DLayered_float4"]["steps"][0]["inputs"] == ["texture", "layer", "x", "y"]
    assert wrappers["tp_tex3D_float4"]["steps"][0]["inputs"] == ["texture", "z", "y", "x"]

    assert "tp_tex2D_short2" not in header and "tp_tex2D_short4" in header
    assert "tp_surf2Dread_short2" in header

    assert wrappers["tp_tex2D_sparse_float"]["min_arch"] == 75

    legacy = (tmp_path / "out/include/texprobe/legacy_overloads.h").read_text()
    assert "surfDiceRead(surface<void, cudaSurfaceTypeCubemap> reference" in legacy

    unlowered = [entry["call"] for entry in changed["unlowered"]]
    assert len(unlowered) == 28 and "texCubemapLod<float4>" in unlowered
    assert "warning: no wrapper for texCubemapLod" in done.stderr
    assert "No wrapper for texCubemapLod<float4>" in (tmp_path / "out/include/texprobe/device.h").read_text()
