"""The software unit against a GPU's recorded answers, and texprobe-compare with files that are wrong.

hopper.recording comes from `texprobe-compare --calls 256000 --record FILE`.
"""

import re
from pathlib import Path

import pytest

RECORDING = Path(__file__).with_name("hopper.recording")
NO_GPU = {"CUDA_VISIBLE_DEVICES": "-1"}
MASK = 2**64 - 1


def split_mix(state):
    bits = (state + 0x9E3779B97F4A7C15) & MASK
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 & MASK
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB & MASK
    return bits ^ bits >> 31


def checksum(numbers, state=0):
    for number in numbers:
        state = split_mix(state) + number
    return f"{split_mix(state) & 0xFFFFFFFF:08x}"


def sealed(heading, lines):
    """A whole file, with the checksum at its end."""
    seed, calls, device = re.fullmatch(r".* seed (\d+) calls (\d+) on (.*)", heading).groups()
    numbers = [int(calls), *device.encode()]
    for line in lines:
        numbers += [int(word, 16 if len(word) == 8 else 10) for word in line.split()]
    return "\n".join([heading, *lines, f"end {checksum(numbers, int(seed))}", ""])


@pytest.fixture(scope="module")
def beginning():
    heading, *lines = RECORDING.read_text().splitlines()[:11]
    return heading, lines


@pytest.fixture
def compare(run, build):
    return lambda *argv, status: run(build / "texprobe-compare", *argv, status=status, env=NO_GPU)


@pytest.fixture
def replay(compare, tmp_path):
    def call(text, *argv, status):
        (tmp_path / "saved").write_bytes(text.encode())
        return compare("--replay", tmp_path / "saved", *argv, status=status)

    return call


def test_the_unit_gives_the_gpus_answers(compare):
    table = compare("--replay", RECORDING, "--show", 5, status=0).stdout
    trials = len(RECORDING.read_text().splitlines()) - 2
    assert re.search(rf"^all +{64 * trials} +0$", table, re.M)
    for kind in ("point", "linear", "two levels", "gradients", "surface read"):
        assert re.findall(rf"^{kind} +(\w+)", table, re.M) == ["1D", "2D", "3D", "cubemap"]


def test_a_unit_that_has_changed_is_found_out(replay, beginning):
    heading, lines = beginning
    done = replay(sealed(heading, [*lines[:3], "00000000 0", *lines[4:]]), status=1)
    assert "trial 3: " in done.stdout
    assert "In 1 of them the software unit no longer gives the recorded answers." in done.stdout


def test_an_answer_that_differs_is_counted_and_shown(replay, beginning):
    words = [0x12345678, 1, 2, 3]
    line = f"{checksum(words)} 1  0 " + " ".join(f"{word:08x}" for word in words)
    heading = re.sub(r"calls \d+", "calls 1", beginning[0])
    done = replay(sealed(heading, [line, "00000000 -1"]), "--show", 1, status=1)
    assert re.search(r"^all +1 +1 +0\.000000%", done.stdout, re.M)
    assert "GPU  12345678" in done.stdout
    assert "1 of them were not run" in done.stdout


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.rstrip(),
        lambda text: text.replace("\n", " \n\n"),
    ],
)
def test_a_file_is_read_however_an_editor_saved_it(replay, beginning, save):
    assert re.search(r"^all +640 +0$", replay(save(sealed(*beginning)), status=0).stdout, re.M)


@pytest.mark.parametrize(
    ("pattern", "replacement", "message"),
    [
        (r"(?s).*", "", "saved is no recording of texprobe-compare"),
        (r"^", "P5\n", "saved is no recording of texprobe-compare"),
        (r"compare \d+", "compare 1", "saved is a recording of version 1"),
        (r"seed \d+", "seed -1", "saved:1: the heading lacks"),
        (r"calls \d+", "calls 0", "saved:1: the heading lacks"),
        (r"calls \d+", "calls 99999", "saved:1: the heading lacks"),
        (r" on ", " on \x1b[2J", "saved:1: the heading lacks"),
        (r" on ", " on " + "x" * 300, "saved:1: the heading lacks"),
        (r" 0\n", "\n", "saved:2: this is not the line of a trial"),
        (r" 0\n", " 0 0\n", "saved:2: this is not the line of a trial"),
        (r" 0\n", " 0\0\n", "saved:2: this is not the line of a trial"),
        (r" 0\n", " -2\n", "saved:2: this is not the line of a trial"),
        (r" 0\n", " 2  0 1 2 3 4\n", "saved:2: this is not the line of a trial"),
        (r" 0\n", " 1  64 1 2 3 4\n", "saved:2: this is not the line of a trial"),
        (r" 0\n", " 1  0 1 2 3 100000000\n", "saved:2: this is not the line of a trial"),
        (r"end .*\n", "", 'saved:11: no "end" follows this line'),
        (r"seed \d+", "seed 1", "saved:12: the checksum is not that of the lines above"),
        (r"\n\w+ 0", "\n00000000 0", "saved:12: the checksum is not that of the lines above"),
        (r"\n\w+ 0", "", "saved:11: the checksum is not that of the lines above"),
        (r"\n\Z", "\n00000000 0\n", "saved:13: this line comes after the end"),
    ],
)
def test_a_damaged_file_is_refused(replay, beginning, pattern, replacement, message):
    done = replay(re.sub(pattern, replacement, sealed(*beginning), count=1), status=2)
    assert message in done.stderr
    assert not done.stdout


def test_wrong_options_are_refused(compare, tmp_path):
    assert "Is a directory" in compare("--replay", tmp_path, status=2).stderr
    assert "No such file" in compare("--replay", tmp_path / "none", status=2).stderr
    assert "Leave out --calls" in compare("--replay", RECORDING, "--seed", 1, status=2).stderr
    assert "Give a whole number from 1" in compare("--calls", "1e8", status=2).stderr


def test_without_a_gpu_it_leaves_a_recording_alone(compare, tmp_path):
    (tmp_path / "saved").write_text("kept")
    assert "Only --replay" in compare("--record", tmp_path / "saved", status=77).stderr
    assert (tmp_path / "saved").read_text() == "kept"
