"""Runs the program under caps on memory and time."""

from __future__ import annotations

import os
import resource
import subprocess
from dataclasses import dataclass
from pathlib import Path

PROGRAM = Path(os.environ.get("HINTSIGHT", Path(__file__).parents[2] / "build/release/hintsight")).resolve()
MEMORY_BYTES = 1 << 30
CPU_SECONDS = 5  # Unlike the time on the clock, this does not depend on what else the machine is doing.
STACK_BYTES = 8 << 20


def set_caps() -> None:
    caps = {
        resource.RLIMIT_AS: MEMORY_BYTES,
        resource.RLIMIT_CPU: CPU_SECONDS,
        resource.RLIMIT_STACK: STACK_BYTES,
        resource.RLIMIT_CORE: 0,
    }
    for kind, cap in caps.items():
        resource.setrlimit(kind, (cap, cap))


@dataclass(frozen=True)
class Ran:
    status: int  # Negative for a signal.
    output: str  # Its beginning and its end.
    output_bytes: int
    errors: str
    seconds: float
    megabytes: float


def run(arguments: list[str], folder: Path, stdin: Path = Path(os.devnull)) -> Ran:
    with stdin.open("rb") as given, (folder / "errors").open("w+", errors="replace") as errors:
        process = subprocess.Popen(
            [PROGRAM, *arguments], cwd=folder, stdin=given, stdout=subprocess.PIPE, stderr=errors, preexec_fn=set_caps
        )
        assert process.stdout is not None
        with process.stdout as out:
            first = out.read(1 << 16)
            last = before = b""
            size = len(first)
            while block := out.read(1 << 20):
                before, last, size = last, block, size + len(block)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        errors.seek(0)
        output = (first + before + last).decode(errors="replace")
        seconds = usage.ru_utime + usage.ru_stime
        return Ran(process.returncode, output, size, errors.read(), seconds, usage.ru_maxrss / 1024)
