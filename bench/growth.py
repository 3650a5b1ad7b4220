"""Runs each command on inputs of one size and of ten times that, and fails if its cost grows faster than the job."""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from instructions import instructions_of_calls
from shapes import HINTS, SHAPES, Shape, Writer

COMMANDS = ("lint", "explain", "rewrite", "diff")
STEP = 10
# For sorting, for containers that double, and for caches that a larger input outgrows.
ALLOWANCE = 2
# Less than these says nothing of growth: an arena's first blocks hold a small input as well as a tiny one.
LEAST_BYTES, LEAST_MICROSECONDS = 200_000, 500


@dataclass(frozen=True)
class Cost:
    work: int  # Instructions, or microseconds.
    bytes: int


def calls(shape: Shape, dialect: str, size: int, folder: Path) -> list[list[str]]:
    """The arguments of each of COMMANDS."""
    made = shape.make(Writer(dialect), size)
    script, catalog = (folder / f"{shape.name} {size}.{ending}" for ending in ("sql", "json"))
    script.write_text(made.sql)
    catalog.write_text(json.dumps(made.catalog()))
    flags = ["--dialect", dialect, "--catalog", str(catalog), "--no-config", "--jobs", "1", str(script)]
    own_flags = {"rewrite": ["--quiet"], "diff": ["--new-stat", "db.t1.bytes=1TB", "--new-stat", "db.t1.rows=1e10"]}
    return [[command, *flags, *own_flags.get(command, [])] for command in COMMANDS]


def costs(build: Path, all_calls: Sequence[Sequence[str]], timed: bool) -> list[Cost]:
    program = [build / "bench" / "hintsight_bench_commands"]
    lines = "".join("\t".join(call) + "\n" for call in all_calls)
    if timed:
        output = subprocess.run(program, input=lines, stdout=subprocess.PIPE, text=True, check=True).stdout
    else:
        counts, output = instructions_of_calls(program, "hintsight::cli::run", lines)
    results = []
    for index, (call, line) in enumerate(zip(all_calls, output.splitlines(), strict=True)):
        status, microseconds, held = map(int, line.split())
        # A statement that is refused costs little. Those that wait for a fix may be.
        if status > 1 or (status == 1 and call[0] == "explain" and not any("fixes" in word for word in call)):
            raise SystemExit(f"hintsight {' '.join(call)} ended with status {status}")
        results.append(Cost(microseconds if timed else counts[index], held))
    return results


def growth(smallest: int, small: int, large: int, least: int) -> float:
    return (large - smallest) / max(small - smallest, least)


def measure(dialect: str, shapes: Sequence[Shape], options: argparse.Namespace) -> list[tuple[str, bool]]:
    """A row of the table for each shape, and whether it is within its bound."""
    with tempfile.TemporaryDirectory() as folder:
        all_calls = []
        for shape in shapes:
            size = shape.size * (options.scale if shape.power == 1 else 1)
            # The first round loads what the process keeps. The second is the cost that does not depend on the size.
            for count in (2, 2, size, size * STEP):
                all_calls += calls(shape, dialect, count, Path(folder))
        measured = costs(options.build, all_calls, options.timed)
    rows = []
    for index, shape in enumerate(shapes):
        rounds = measured[index * 4 * len(COMMANDS) :][len(COMMANDS) : 4 * len(COMMANDS)]
        cells, worst = [], 0.0
        for smallest, small, large in (rounds[command :: len(COMMANDS)] for command in range(len(COMMANDS))):
            work = growth(smallest.work, small.work, large.work, LEAST_MICROSECONDS if options.timed else 1)
            memory = growth(smallest.bytes, small.bytes, large.bytes, LEAST_BYTES)
            cells.append(f"{work:.0f}, {memory:.0f} ({large.work / (1e3 if options.timed else 1e6):,.0f})")
            worst = max(worst, work, memory)
        is_within = worst <= ALLOWANCE * STEP**shape.power
        rows.append(
            (f"| {shape.name} | {dialect} | {' | '.join(cells)} |{'' if is_within else ' TOO FAST'}", is_within)
        )
    return rows


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build/release"), help="it must have hintsight_bench")
    parser.add_argument("--dialect", action="append", choices=HINTS)
    parser.add_argument("--shape", action="append", choices=[shape.name for shape in SHAPES])
    parser.add_argument("--scale", type=int, default=1, help="multiplies every size but that of a chain of joins")
    parser.add_argument("--timed", action="store_true", help="CPU time in place of instructions: quicker, but noisy")
    options = parser.parse_args()

    shapes = [shape for shape in SHAPES if not options.shape or shape.name in options.shape]
    with ThreadPoolExecutor(1 if options.timed else None) as pool:
        by_dialect = list(pool.map(lambda dialect: measure(dialect, shapes, options), options.dialect or HINTS))
    rows = [row for of_shape in zip(*by_dialect, strict=True) for row in of_shape]
    unit = "ms" if options.timed else "million instructions"
    print(f"For {STEP} times the size: times the work, times the memory ({unit} at the larger size)\n")
    print(f"| more | engine | {' | '.join(COMMANDS)} |\n|---|---|{'--:|' * len(COMMANDS)}")
    print("\n".join(text for text, _ in rows))
    return all(is_within for _, is_within in rows)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
