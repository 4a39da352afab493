"""What texprobe-bench prints, and how it fails, without a GPU."""

import json
from xml.etree import ElementTree

import pytest

HOSTILE = "</text><script>&\"\\'%s"
SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture
def report(run, build):
    return lambda medium, name: run(build / "tests/bench/print_report", medium, name).stdout


def test_json_compares_each_row_with_the_first_of_its_group(report):
    data = json.loads(report("json", HOSTILE))
    assert data["device"] == data["rows"][0]["group"] == data["rows"][0]["limited_by"] == HOSTILE
    assert [row["speedup"] for row in data["rows"]] == [1, 2.5, 1]
    assert [row["limit_gsamples_per_s"] for row in data["rows"]] == [400, 800, 40]


def test_the_table_shows_the_limit_beside_each_figure(report):
    lines = [" ".join(line.split()) for line in report("table", "first").splitlines()]
    assert "faster 0.800 250.0 2.50x 800.0 texture units" in lines
    assert lines.count("first") == 1


def test_the_chart_keeps_names_as_text_and_bars_to_scale(report):
    chart = ElementTree.fromstring(report("svg", HOSTILE))
    assert {element.tag for element in chart} == {f"{SVG}text", f"{SVG}rect"}
    assert [element.text for element in chart].count(HOSTILE) == 3
    widths = [float(bar.get("width")) for bar in chart.findall(f"{SVG}rect")[1:]]
    assert [width / max(widths) for width in widths] == pytest.approx(
        [1 / 2, 1 / 8, 1, 5 / 16, 0.8, 1], abs=1e-3
    )
    assert max(int(element.get("y", 0)) for element in chart) < int(chart.get("height"))


@pytest.mark.parametrize("medium", ["table", "json", "svg"])
def test_control_characters_and_broken_utf8_never_get_out(report, medium):
    assert "a?[2J??b" in report(medium, "a\x1b[2J\n\udcffb")


@pytest.mark.parametrize(
    ("argv", "message"),
    [
        ([], "no GPU can be used"),
        (["--json", "gather"], "no GPU can be used"),
        (["nothing like it"], "2D gather"),
        (["layered", "gather"], "more than one pattern"),
        (["--repeats", "0"], "from 1 to 10000"),
        (["--repeats", "3x"], "from 1 to 10000"),
        (["--fast"], "see --help"),
    ],
)
def test_trouble_is_explained_and_leaves_the_chart_alone(run, build, tmp_path, argv, message):
    chart = tmp_path / "chart.svg"
    chart.write_text("old")
    done = run(build / "texprobe-bench", "--svg", chart, *argv, env={"CUDA_VISIBLE_DEVICES": ""}, status=2)
    assert message in done.stderr
    assert done.stdout == ""
    assert chart.read_text() == "old"
