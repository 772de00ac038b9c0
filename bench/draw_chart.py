#!/usr/bin/env python3
"""Draw the README's chart from a report saved by compare_peers.py."""

import argparse
import json
import math
from html import escape
from pathlib import Path
from typing import Any

# A column of the report, its legend and its colour, in drawing order.
SERIES = (
    ("cpu_loop", "read back + C++ loop", "#8c959f"),
    ("peer", "torchvision or PyTorch", "#d9730d"),
    ("cldet", "cldet", "#0969da"),
)
WIDTH, LEFT, RIGHT, TOP, ROW = 760, 140, 615, 84, 24


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'


def dot(x: float, y: float, colour: str) -> str:
    return f'<circle cx="{x:.1f}" cy="{y:.0f}" r="5" fill="{colour}"/>'


def line(x1: float, y1: float, x2: float, y2: float, colour: str) -> str:
    return f'<path d="M{x1:.1f} {y1:.0f}L{x2:.1f} {y2:.0f}" stroke="{colour}"/>'


def duration(microseconds: float) -> str:
    for unit, size in (("s", 1e6), ("ms", 1e3)):
        if microseconds >= size * 0.9995:
            return f"{microseconds / size:.3g} {unit}"
    return f"{microseconds:.3g} µs"


def draw(report: dict[str, Any]) -> str:
    """One row of dots, on a logarithmic axis, for each workload that a peer also ran."""
    rows = [row for row in report["workloads"] if row["cldet"] and row["peer"]]
    if not rows:
        raise ValueError("no workload has both times")
    times = [row[column] for row in rows for column, _, _ in SERIES if row[column]]
    low, high = math.floor(math.log10(min(times))), math.floor(math.log10(max(times))) + 1
    bottom = TOP + ROW * len(rows)
    end = 'text-anchor="end"'

    def x_of(microseconds: float) -> float:
        return LEFT + (RIGHT - LEFT) * (math.log10(microseconds) - low) / (high - low)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 52}" '
        f'width="{WIDTH}" font-family="sans-serif" font-size="13" fill="#1f2328">',
        '<rect width="100%" height="100%" rx="6" fill="#fff"/>',
        text(16, 26, f"Median time on {report['device']}", 'font-size="16" font-weight="bold"'),
        text(WIDTH - 76, TOP - 6, "cldet", end),
        text(WIDTH - 12, TOP - 6, "vs. peer", end),
        text(16, bottom + 42, f"Peers: {report['peers']}", 'font-size="11" fill="#59636e"'),
    ]
    legend_x = 22
    for _, legend, colour in reversed(SERIES):
        parts += [dot(legend_x, 48, colour), text(legend_x + 10, 52, legend)]
        legend_x += 40 + 7 * len(legend)
    for power in range(low, high + 1):
        x = x_of(10.0**power)
        parts.append(line(x, TOP, x, bottom, "#e3e7eb"))
        parts.append(text(x, bottom + 18, duration(10.0**power), 'text-anchor="middle"'))
    for index, row in enumerate(rows):
        y = TOP + ROW * (index + 0.5)
        marks = [(x_of(row[column]), colour) for column, _, colour in SERIES if row[column]]
        parts.append(text(LEFT - 12, y + 4, row["name"], end))
        parts.append(line(min(marks)[0], y, max(marks)[0], y, "#afb8c1"))
        parts += [dot(x, y, colour) for x, colour in marks]
        parts.append(text(WIDTH - 76, y + 4, duration(row["cldet"]), end))
        parts.append(text(WIDTH - 12, y + 4, f"{row['peer'] / row['cldet']:.1f}x", end))
    return "\n".join([*parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path)
    parser.add_argument("svg", type=Path)
    arguments = parser.parse_args()
    try:
        picture = draw(json.loads(arguments.report.read_text()))
    except (OSError, KeyError, TypeError, ValueError) as error:
        parser.error(f"report: expected the JSON of compare_peers.py, got {error!r}")
    arguments.svg.write_text(picture, encoding="utf-8")


if __name__ == "__main__":
    main()
