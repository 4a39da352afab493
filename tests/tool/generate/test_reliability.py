"""Whatever goes wrong, every file is whole, no child is left running, and the next run succeeds."""

import os
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

CLANG = shutil.which("clang-22") or shutil.which("clang")
OLD = b"an older version"


@pytest.fixture
def stale(out, snapshot):
    """Makes three files out of date, and gives what the folder must become."""
    wanted = snapshot(out)
    for name in ("catalog.json", "include/texprobe/device.h", "include/texprobe/device.hpp"):
        (out / name).write_bytes(OLD)
    return {name: text for name, text in wanted.items() if name != "catalog.json"}


@pytest.fixture
def recovers(texprobe, out, snapshot, stale):
    def check(**options):
        texprobe("generate", "--out", out, **options)
        texprobe("generate", "--check", "--out", out, **options)
        assert snapshot(out).keys() == {*stale, "catalog.json"}
        assert stale.items() <= snapshot(out).items()

    return check


def is_running(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rsplit(")", 1)[1].split()[0] != "Z"
    except OSError:
        return False


def clang_that(script, action):
    return script("clang", f'case "$*" in *-emit-llvm*) {action};; esac\nexec {CLANG} "$@"')


def test_a_kill_at_each_write_and_rename(texprobe, run, out, snapshot, stale, recovers, tmp_path):
    library = tmp_path / "kill_at.so"
    run("cc", "-shared", "-fPIC", "-D_GNU_SOURCE", Path(__file__).with_name("kill_at.c"), "-o", library)
    texprobe("generate", "--check", "--out", out, status=1)  # fills the cache
    for call in range(1, 100):
        env = {"LD_PRELOAD": library, "KILL_AT": call, "ASAN_OPTIONS": "verify_asan_link_order=0"}
        for name in ("catalog.json", "include/texprobe/device.h", "include/texprobe/device.hpp"):
            (out / name).write_bytes(OLD)
        status = texprobe("generate", "--quiet", "--out", out, env=env, status=None).returncode
        files = snapshot(out)
        assert all(files[name] in (OLD, text) for name, text in stale.items())
        assert files["catalog.json"] == OLD or files["catalog.json"].endswith(b"]\n}\n")
        if status == 0:
            break
        assert status == -signal.SIGKILL
    assert call > 6
    recovers()


def test_a_full_disk_changes_nothing(texprobe, out, snapshot, stale, recovers):
    texprobe("generate", "--check", "--out", out, status=1)
    before = snapshot(out)
    limit = (200_000, 200_000)
    done = texprobe(
        "generate",
        "--out",
        out,
        status=2,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit),
    )
    assert "Free some space" in done.stderr
    assert snapshot(out) == before
    recovers()


def test_two_at_once_and_then_a_truncated_cache(build, out, recovers, tmp_path):
    env = {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    argv = [build / "texprobe", "generate", "--out", out]
    both = [subprocess.Popen(argv, env={**os.environ, **env}) for _ in range(2)]
    assert [process.wait() for process in both] == [0, 0]
    (entry,) = (tmp_path / "cache/texprobe").iterdir()
    size = entry.stat().st_size
    os.truncate(entry, size // 2)
    recovers(env=env)
    assert entry.stat().st_size == size


def test_a_clang_that_crashes(texprobe, out, script, snapshot):
    before = snapshot(out)
    done = texprobe("generate", "--out", out, "--clang", clang_that(script, "kill -SEGV $$"), status=2)
    assert "crashed (Segmentation fault)" in done.stderr
    done = texprobe("generate", "--out", out, "--clang", clang_that(script, "echo rubbish; exit"), status=2)
    assert "no readable IR" in done.stderr
    assert snapshot(out) == before


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL, "timeout"])
def test_a_clang_that_hangs_leaves_no_process(build, out, script, tmp_path, ending, wait_until):
    record = tmp_path / "processes"
    clang = clang_that(script, f"sleep 600 & echo $$ $! >>{record}; wait")
    env = {**os.environ, "TEXPROBE_TIMEOUT": "3" if ending == "timeout" else "600"}
    argv = [build / "texprobe", "generate", "--no-cache", "--out", out, "--clang", clang]

    def hear_interrupts():  # a shell's background job starts with them ignored
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(
        argv, env=env, stderr=subprocess.PIPE, text=True, preexec_fn=hear_interrupts
    ) as process:
        wait_until(lambda: record.exists() and record.read_text())
        if ending != "timeout":
            process.send_signal(ending)
        message = process.stderr.read()
    assert process.returncode == (2 if ending == "timeout" else -ending)
    assert ending != "timeout" or "did not finish in 3 s" in message
    wait_until(lambda: not any(map(is_running, record.read_text().split())))
