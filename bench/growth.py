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
from itertools import batched
from pathlib import Path

from instructions import instructions_of_calls
from shapes import HINTS, SHAPES, Shape, Writer

COMMANDS = ("lint", "explain", "rewrite", "diff")
STEP = 10
# Instructions get room for sorting; time for caches that a larger input outgrows; memory for containers that double.
ALLOWANCES = {"instructions": 1.5, "time": 2, "memory": 2.5}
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


def compare(costs_by_size: Sequence[Cost], bound: int, timed: bool) -> tuple[str, bool]:
    """A cell of the table, and whether it is within `bound`."""
    smallest, small, large = costs_by_size
    work = (large.work - smallest.work) / max(small.work - smallest.work, LEAST_MICROSECONDS if timed else 1)
    memory = (large.bytes - smallest.bytes) / max(small.bytes - smallest.bytes, LEAST_BYTES)
    is_within = (
        work <= bound * ALLOWANCES["time" if timed else "instructions"] and memory <= bound * ALLOWANCES["memory"]
    )
    cell = f"{work:.0f}, {memory:.0f} ({large.work / (1e3 if timed else 1e6):,.0f})"
    return cell if is_within else f"{cell} TOO MUCH", is_within


def measure(dialect: str, shapes: Sequence[Shape], options: argparse.Namespace) -> list[tuple[str, bool]]:
    """A row of the table for each shape, and whether it is within its bound."""
    with tempfile.TemporaryDirectory() as folder:
        all_calls = []
        for shape in shapes:
            size = shape.size * (options.scale if shape.power == 1 else 1)
            # The first round loads what the process keeps. The second is the cost that does not depend on the size.
            for count in (2, 2, size, size * STEP):
                all_calls += calls(shape, dialect, count, Path(folder))
        rounds = batched(costs(options.build, all_calls, options.timed), len(COMMANDS))
    rows = []
    for shape, (_, *by_size) in zip(shapes, batched(rounds, 4), strict=True):
        cells = [compare(of_command, STEP**shape.power, options.timed) for of_command in zip(*by_size, strict=True)]
        row = " | ".join([shape.name, dialect, *(cell for cell, _ in cells)])
        rows.append((f"| {row} |", all(is_within for _, is_within in cells)))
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
