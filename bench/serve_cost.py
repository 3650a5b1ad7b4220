"""What a lint request costs through `serve --stdio`, against the same call of the library."""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from measures import OWN_QUERIES, Workload, children_cpu_seconds

ROOT = Path(__file__).parents[1]
MOST = 1.3


def cpu_seconds(command: Sequence[str | Path], requests: bytes = b"") -> float:
    began = children_cpu_seconds()
    ran = subprocess.run(command, input=requests, stdout=subprocess.PIPE, check=True)
    if ran.stdout.count(b'"statements":[{') != requests.count(b"\n"):
        raise SystemExit("not every request was answered")
    return children_cpu_seconds() - began


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/stage cost", description=__doc__)
    parser.add_argument("queries", type=Path, nargs="?", default=OWN_QUERIES, help="a folder of .sql")
    parser.add_argument("--catalog", type=Path)
    parser.add_argument("--build", type=Path, default=ROOT / "build" / "release", help="it must have hintsight_bench")
    parser.add_argument("--requests", type=int, default=2000)
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    workload = Workload.in_folder(options.queries, options.catalog)
    passes = max(1, options.requests // len(workload.queries))
    lines = "".join(json.dumps({"id": 1, "command": "lint", "sql": sql}) + "\n" for sql in workload.texts()).encode()
    serve = [options.build / "hintsight", "serve", "--stdio", "--dialect", "spark", "--catalog", workload.catalog]

    # A run of one pass is taken off each, which leaves out starting and loading.
    times = [
        [
            *(cpu_seconds(workload.driver_command(options.build, "lint", count)) for count in (passes + 1, 1)),
            *(cpu_seconds(serve, lines * count) for count in (passes + 1, 1)),
        ]
        for _ in range(options.runs)
    ]
    library, library_start, served, served_start = map(min, zip(*times, strict=True))
    each = 1e6 / (passes * len(workload.queries))
    ratio = (served - served_start) / (library - library_start)
    print(f"library {(library - library_start) * each:.0f} us a query, serve {(served - served_start) * each:.0f} us")
    print(f"{ratio:.2f} times the CPU; the goal is at most {MOST}")
    sys.exit(ratio > MOST)


if __name__ == "__main__":
    main()
