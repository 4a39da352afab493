"""The script that runs a pack of the GPU tests, with a stand-in for CTest that prints its arguments."""

import os
import runpy

import pytest


@pytest.mark.parametrize("jobs", ["", "5"])
def test_the_tests_run_side_by_side(run, root, tmp_path, jobs):
    (tmp_path / "run").write_text(runpy.run_path(root / "scripts/gpu_tests.py")["RUN"])
    (tmp_path / "ctest").write_text('#!/bin/sh\necho "$@"\n')
    (tmp_path / "ctest").chmod(0o755)
    done = run("sh", tmp_path / "run", env={"PATH": f"{tmp_path}:{os.environ['PATH']}", "JOBS": jobs})
    assert f" --parallel {jobs or len(os.sched_getaffinity(0))} " in done.stdout
