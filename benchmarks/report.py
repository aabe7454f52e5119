#!/usr/bin/env python3
"""Prints the times that compare.py saved as tables of Markdown, and draws them."""

import argparse
import json
import math
import statistics
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path


@dataclass
class Timing:
    family: str
    workload: str
    mode: str
    seconds: float
    peer_seconds: float

    @property
    def ratio(self) -> float:
        return self.peer_seconds / self.seconds


def save(path: Path, timings: list[Timing]) -> None:
    path.write_text(json.dumps([asdict(timing) for timing in timings], indent=1))


def distinct(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(names))


def table(head: list[str], rows: Iterable[list[str]]) -> str:
    lines = ["| " + " | ".join(row) + " |" for row in (head, *rows)]
    return "\n".join([lines[0], "|---|" + "--:|" * (len(head) - 1), *lines[1:]])


def mean_cell(timings: list[Timing], mode: str) -> str:
    ratios = [timing.ratio for timing in timings if timing.mode == mode]
    return f"{statistics.geometric_mean(ratios):.2f}" if ratios else ""


def time_cells(timings: list[Timing], workload: str, modes: list[str]) -> Iterator[str]:
    found = {timing.mode: timing for timing in timings if timing.workload == workload}
    for timing in (found[mode] for mode in modes):
        microseconds = timing.seconds * 1e6
        yield f"{microseconds:,.{1 if microseconds < 100 else 0}f}"
        yield f"{timing.ratio:.2f}"


def markdown_of(timings: list[Timing]) -> str:
    modes = distinct(timing.mode for timing in timings)
    families = {name: [t for t in timings if t.family == name] for name in distinct(t.family for t in timings)}
    means = ([name, *(mean_cell(part, mode) for mode in modes)] for name, part in {**families, "All": timings}.items())
    parts = [table(["Work", *modes], means)]
    for name, part in families.items():
        present = distinct(timing.mode for timing in part)
        head = ["Expression", *(cell for mode in present for cell in (f"{mode}, µs", "Ratio"))]
        rows = ([workload, *time_cells(part, workload, present)] for workload in distinct(t.workload for t in part))
        parts += [f"## {name}", table(head, rows)]
    return "\n\n".join(parts)


def chart_of(timings: list[Timing]) -> str:
    """An SVG with a row of dots for each family and mode, on a logarithmic axis of ratios."""
    modes = distinct(timing.mode for timing in timings)
    families = distinct(timing.family for timing in timings)
    colours = ["#0072b2", "#56b4e9", "#d55e00", "#009e73"]
    left, top, doubling, band = 200, 56, 64, 10 * len(modes) + 10
    lowest, highest = -4, 7
    right, bottom = left + (highest - lowest) * doubling, top + len(families) * band

    def x_of(ratio: float) -> float:
        return round(left + (min(max(math.log2(ratio), lowest), highest) - lowest) * doubling, 1)

    def text(x: float, y: float, words: str, anchor: str = "middle", colour: str = "#222") -> str:
        return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{colour}">{words}</text>'

    shapes = [
        '<rect width="100%" height="100%" fill="white"/>',
        f'<rect x="{left}" y="{top}" width="{x_of(1) - left}" height="{bottom - top}" fill="#f6eeee"/>',
        text(x_of(1) - 8, top - 8, "numcore is slower", "end"),
        text(x_of(1) + 8, top - 8, "numcore is faster", "start"),
        text((left + right) / 2, bottom + 38, "The peer's time over numcore's. Each dot is a workload."),
    ]
    for power in range(lowest, highest + 1):
        x = x_of(2.0**power)
        shapes.append(f'<path d="M{x} {top}V{bottom}" stroke="{"#222" if power == 0 else "#ddd"}"/>')
        shapes.append(text(x, bottom + 16, str(2**power) if power >= 0 else f"1/{2**-power}"))
    for number, family in enumerate(families):
        shapes.append(f'<path d="M{left} {top + number * band}H{right}" stroke="#ddd"/>')
        shapes.append(text(left - 10, top + (number + 0.5) * band + 4, family, "end"))
    for number, (mode, colour) in enumerate(zip(modes, colours, strict=False)):
        shapes.append(text(left + 180 * number, 20, f"● {mode}", "start", colour))
        for timing in (timing for timing in timings if timing.mode == mode):
            y = top + families.index(timing.family) * band + 10 * (number + 1)
            shapes.append(f'<circle cx="{x_of(timing.ratio)}" cy="{y}" r="3.5" fill="{colour}" opacity="0.8"/>')
    frame = f'viewBox="0 0 {right + 24} {bottom + 50}" font-family="sans-serif" font-size="13"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>', *shapes, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="from compare.py --save, each with other modes")
    parser.add_argument("--chart", type=Path, help="an SVG file to write")
    options = parser.parse_args()
    timings = [Timing(**fields) for path in options.files for fields in json.loads(path.read_text())]
    print(markdown_of(timings))
    if options.chart:
        options.chart.write_text(chart_of(timings))


if __name__ == "__main__":
    main()
