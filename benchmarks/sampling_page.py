"""Writes the figures that `sampling_peers.py --json` saved into docs/sampling-speed.md, and draws its chart.

Only what stands between a pair of the page's comments is replaced. This needs no GPU and no package.
"""

from __future__ import annotations

import argparse
import json
import math
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

Figures = dict[str, Any]

WIDTH, HEIGHT = 720, 400
LEFT, RIGHT, TOP, BOTTOM = 70, 700, 40, 350
OURS, THEIRS = "#1f6feb", "#57606a"


def table(heading: str, alignment: str, rows: Iterable[Iterable[str]]) -> str:
    return "\n".join(f"| {line} |" for line in [heading, alignment, *map(" | ".join, rows)])


def lead_of(row: Figures) -> float:
    return float(min(row["peers"].values()) / row["ours"])


def cells_of(row: Figures) -> list[str]:
    return [
        row["work"],
        f"{row['ours']:.3f}",
        f"{row['floor'] / row['ours']:.0%}" if row["floor"] else "",
        f"{row['error']:.0e}" if row["error"] else "",
        ", ".join(f"{name} {time:.3f}" for name, time in row["peers"].items()),
        f"{lead_of(row):.2f}",
    ]


def parts_of(figures: Figures) -> dict[str, str]:
    versions = ", ".join(f"{name} {version}" for name, version in figures["versions"].items())
    losses = [
        f"- {row['work']}: {min(row['peers'], key=row['peers'].get)} takes {lead_of(row):.0%} of our time."
        for row in figures["rows"]
        if round(lead_of(row), 2) < 1
    ]
    return {
        "setting": f"On an {figures['gpu']} that copies {figures['copy_gb_per_s']:,} GB/s, with {versions}.",
        "times": table(
            "work | ms | floor | error | peers, ms | lead",
            "--- | ---: | ---: | ---: | --- | ---:",
            map(cells_of, figures["rows"]),
        ),
        "losses": "\n".join(losses) or "In no row above.",
        "scratch": table(
            "call | scratch over the image",
            "--- | ---:",
            ([name, f"{share:.2f}"] for name, share in figures["scratch"].items()),
        ),
    }


class Scale:
    """A logarithmic axis, with some room around its values."""

    def __init__(self, values: Iterable[float], room: float, start: int, end: int) -> None:
        logs = sorted(map(math.log10, values))
        self.low, self.high, self.start, self.end = logs[0] - room, logs[-1] + room, start, end

    def __call__(self, value: float) -> int:
        return round(
            self.start + (self.end - self.start) * (math.log10(value) - self.low) / (self.high - self.low)
        )

    def ticks(self, *digits: int) -> list[float]:
        values = (digit * 10.0**power for power in range(-12, 6) for digit in digits)
        return [value for value in values if self.low <= math.log10(value) <= self.high]


def text(x: int, y: int, words: str, anchor: str = "middle", color: str = "#24292f") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{color}">{escape(words)}</text>'


def chart(figures: Figures) -> Iterator[str]:
    times, errors = zip(*figures["wave"].values())
    x_of, y_of = Scale(times, 0.3, LEFT, RIGHT), Scale(errors, 0.5, BOTTOM, TOP)
    yield f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}"'
    yield 'font-family="sans-serif" font-size="12">'
    yield f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>'
    yield text(
        LEFT, TOP - 18, f"Largest error of 8192 x 8192 samples of a wave, on an {figures['gpu']}", "start"
    )
    yield text((LEFT + RIGHT) // 2, BOTTOM + 38, "milliseconds, end to end")
    for time in x_of.ticks(1, 2, 5):
        yield f'<path d="M{x_of(time)} {TOP}V{BOTTOM}" stroke="#e4e7eb"/>'
        yield text(x_of(time), BOTTOM + 18, f"{time:g}")
    for error in y_of.ticks(1):
        yield f'<path d="M{LEFT} {y_of(error)}H{RIGHT}" stroke="#e4e7eb"/>'
        yield text(LEFT - 8, y_of(error) + 4, f"{error:.0e}", "end")
    points = sorted((x_of(time), y_of(error), name) for name, (time, error) in figures["wave"].items())
    for x, y, name in points:
        color, label = OURS if name.startswith("texprobe") else THEIRS, name.removeprefix("texprobe ")
        yield f'<circle cx="{x}" cy="{y}" r="4" fill="{color}"/>'
        # Filters with the same error share a row. Its ends are named outwards, and the others below.
        row = [other for _, height, other in points if abs(height - y) < 8]
        if name == row[0]:
            yield text(x - 8, y + 4, label, "end", color)
        elif name == row[-1]:
            yield text(x + 8, y + 4, label, "start", color)
        else:
            yield text(
                x + 4 - 8 * (name != row[1]), y + 20, label, "end" if name == row[1] else "start", color
            )
    yield text(RIGHT, TOP - 18, "blue: texprobe", "end", OURS)
    yield "</svg>\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("figures", type=Path, help="what sampling_peers.py --json wrote")
    parser.add_argument("--page", type=Path, default=Path(__file__).parents[1] / "docs/sampling-speed.md")
    options = parser.parse_args()
    figures, page = json.loads(options.figures.read_text()), options.page.read_text()
    for name, part in parts_of(figures).items():
        found = re.search(f"<!-- {name} -->(.*?)<!-- end -->", page, re.S)
        if not found:
            parser.error(f"{options.page} has no place for the {name}. Add <!-- {name} --> and <!-- end -->.")
        page = f"{page[: found.start(1)]}\n\n{part}\n\n{page[found.end(1) :]}"
    options.page.with_suffix(".svg").write_text("\n".join(chart(figures)))
    options.page.write_text(page)


if __name__ == "__main__":
    main()
