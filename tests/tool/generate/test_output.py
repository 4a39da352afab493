"""What generate writes, what --check says, and which files either may touch."""

import json
import os
import pty
import re
import subprocess
import tempfile

import pytest


def without_provenance(files):
    return {**files, "catalog.json": re.sub(rb'\{"toolkit".*', b"", files["catalog.json"], count=1)}


def test_a_fresh_run_gives_the_checked_in_files(texprobe, root, tmp_path, snapshot, cuda_home):
    done = texprobe("generate", "-j3", cwd=tmp_path)
    files = snapshot(tmp_path / "generated")
    assert without_provenance(files) == without_provenance(snapshot(root / "generated"))
    assert done.stdout == "" and "\x1b" not in done.stderr
    for path in (root, tmp_path, cuda_home):
        assert not any(str(path).encode() in text for text in files.values())
    assert sum(map(len, files.values())) < 9_000_000


def test_the_catalog_has_the_whole_api(catalog):
    wrappers = [w for w in catalog["wrappers"] if w["origin"] == "toolkit"]
    cases = [id for w in wrappers for id in w["steps"][0]["instructions"]]
    opcodes = {i["opcode"] for i in catalog["instructions"] if i["id"] in set(cases)}
    assert (catalog["format"], catalog["unlowered"]) == (2, [])
    assert (len(wrappers), len(cases), len(opcodes)) == (1447, 2601, 408)
    assert all(w["min_arch"] == (60 if w.get("sparse") else 0) for w in wrappers)
    shimmed = {(w["function"], w.get("sparse"), w["shim"]) for w in wrappers if "shim" in w}
    assert shimmed == {("tex2Dgather", True, "sparse_gather")}


def test_check_names_each_stale_file_and_writes_nothing(texprobe, out, snapshot):
    assert texprobe("generate", "--check", "--out", out).stdout == ""
    (out / "include/texprobe/device.hpp").write_text("edited")
    (out / "include/texprobe/device.h").unlink()
    (out / "old.h").write_text("from an earlier run")
    with (out / ".texprobe-files").open("a") as manifest:
        manifest.write("old.h\n")
    before = snapshot(out)
    assert texprobe("generate", "--check", "--out", out, status=1).stdout.splitlines() == [
        f"stale    {out}/include/texprobe/device.hpp",
        f"missing  {out}/include/texprobe/device.h",
        f"obsolete {out}/old.h",
    ]
    assert snapshot(out) == before


def test_only_its_own_files_are_replaced_or_deleted(texprobe, out, snapshot):
    expected = {**snapshot(out), "include/mine.h": b"mine"}
    outside = out.parent / "outside"
    (out / "gone").mkdir()
    for path in (out / "include/mine.h", out / "gone/old.h", out / "include/texprobe/device.h", outside):
        path.write_text("mine")
    with (out / ".texprobe-files").open("a") as manifest:
        manifest.write(f"gone/old.h\n../outside\n{outside}\n")
    untouched = (out / "catalog.json").stat()
    texprobe("generate", "--out", out)
    assert snapshot(out) == expected
    assert outside.exists() and not (out / "gone").exists()
    assert (out / "catalog.json").stat().st_ino == untouched.st_ino


def test_a_foreign_file_in_the_way_is_kept(texprobe, tmp_path, snapshot):
    (tmp_path / "catalog.json").write_text('{"format": 1, "books": []}')
    before = snapshot(tmp_path)
    assert (
        "catalog.json was not written by texprobe" in texprobe("generate", "--out", tmp_path, status=2).stderr
    )
    assert snapshot(tmp_path) == before


def test_provenance_changes_only_with_a_real_change(texprobe, out):
    path = out / "catalog.json"
    catalog = json.loads(path.read_text())
    catalog["provenance"]["toolkit"] = "1.0"
    catalog["a later key"] = {}
    saved = b"\xef\xbb\xbf" + json.dumps(catalog, indent=2, sort_keys=True).replace("\n", "\r\n").encode()
    path.write_bytes(saved)
    texprobe("generate", "--check", "--out", out)
    texprobe("generate", "--out", out)
    assert path.read_bytes() == saved

    catalog["wrappers"].pop()
    path.write_text(json.dumps(catalog))
    texprobe("generate", "--out", out)
    assert json.loads(path.read_text())["provenance"]["toolkit"] != "1.0"


def test_a_folder_may_lie_on_another_file_system(texprobe, tmp_path):
    if not os.access("/dev/shm", os.W_OK) or os.stat("/dev/shm").st_dev == tmp_path.stat().st_dev:
        pytest.skip("there is no second file system")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as elsewhere:
        (tmp_path / "include").symlink_to(elsewhere)
        texprobe("generate", "--only", "c", "--out", tmp_path)
        texprobe("generate", "--only", "c", "--out", tmp_path, "--check")
        assert sorted(os.listdir(f"{elsewhere}/texprobe")) == ["device", "device.h"]


def test_a_checkout_with_crlf_is_up_to_date(texprobe, out):
    for path in (out / "include/texprobe/device.h", out / ".texprobe-files"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    texprobe("generate", "--check", "--out", out)


def test_a_catalog_with_another_unit_is_stale(texprobe, out):
    path = out / "catalog.json"
    path.write_text(path.read_text().replace('"unit":"bytes"', '"unit":"texels"', 1))
    assert texprobe("generate", "--check", "--out", out, status=1).stdout == f"stale    {path}\n"


def test_a_newer_catalog_is_not_overwritten(texprobe, out):
    (out / "catalog.json").write_text('{"format": 3}')
    assert "has format 3" in texprobe("generate", "--out", out, status=2).stderr
    assert (out / "catalog.json").read_text() == '{"format": 3}'


def test_progress_shows_on_a_terminal_and_quiet_hides_it(texprobe, build, out):
    assert texprobe("generate", "--quiet", "--out", out).stderr == ""
    ours, theirs = pty.openpty()
    argv = [build / "texprobe", "generate", "--no-cache", "--arch", "sm_50", "--check", "--out", out]
    subprocess.run(argv, stderr=theirs, check=True, env={**os.environ, "TERM": "xterm"})
    shown = os.read(ours, 65536).decode()
    assert "compiling probes (1 of" in shown and "\r\x1b[K" in shown


def test_only_writes_the_named_outputs_and_what_they_include(texprobe, run, snapshot, root, tmp_path):
    texprobe("generate", "-o", tmp_path, "--only", "cpp,llvm")
    written, everything = snapshot(tmp_path), snapshot(root / "generated")
    wanted = {path for path in everything if path.startswith(("include/texprobe/device", "bindings/llvm/"))}
    assert set(written) == wanted | {"catalog.json", ".texprobe-files"}
    assert all(written[path] == everything[path] for path in wanted)
    texprobe("generate", "--out", tmp_path, "--only", "c", "--only", "llvm", "--check")
    assert "julia" in texprobe("generate", "--out", tmp_path, "--check", status=1).stdout


def test_only_leaves_the_other_outputs_alone(texprobe, snapshot, out):
    for language in ("llvm", "ptx"):
        (out / f"bindings/{language}/gone").write_text("of a family that is no more")
        with (out / ".texprobe-files").open("a") as manifest:
            manifest.write(f"bindings/{language}/gone\n")
    before = set(snapshot(out))
    texprobe("generate", "--out", out, "--only", "llvm")
    assert before - set(snapshot(out)) == {"bindings/llvm/gone"}
    texprobe("generate", "--out", out)
    assert before - set(snapshot(out)) == {"bindings/llvm/gone", "bindings/ptx/gone"}


def test_only_names_the_outputs_that_there_are(texprobe, tmp_path):
    said = texprobe("generate", "--out", tmp_path, "--only", "c,fortran", status=2).stderr
    assert 'no output "fortran"' in said and "julia," in said
    assert "names no output" in texprobe("generate", "--out", tmp_path, "--only", ",", status=2).stderr
    assert not any(tmp_path.iterdir())
