"""A kill, a full disk and a closed pipe, as a real process meets them."""

from __future__ import annotations

import os
import resource
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from .program import PROGRAM

OLD = "SELECT /*+ BROADCAST(stores) */ * FROM sales JOIN stores s USING (id);\n" + " " * 40_000
NEW = OLD.replace("BROADCAST(stores)", "BROADCAST(s)")
FIXES = [["lint", "--fix", "--unsafe-fixes", "."], ["rewrite", "--fix", "--in-place", "--quiet", "."]]
PRINTERS = [
    *(["lint", "."], ["lint", "--format", "sarif", "."], ["lint", "--diff", "--unsafe-fixes", "."]),
    *(
        ["explain", "."],
        ["rewrite", "--quiet", "."],
        ["extract", "."],
        ["fingerprint", "."],
        ["diff", "0.sql", "1.sql"],
    ),
    *(["catalog", "needs", "."], ["serve", "--stdio"], ["rules"], ["hints"], ["manual"], ["--help"]),
]


class Faults(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.files = [self.folder / f"{number}.sql" for number in range(40)]
        self.write_files()

    def write_files(self) -> None:
        for file in self.files:
            file.write_text(OLD)

    def start(self, arguments: list[str], stdout: int, room: int = resource.RLIM_INFINITY) -> subprocess.Popen[str]:
        return subprocess.Popen(
            [PROGRAM, *arguments],
            cwd=self.folder,
            stdin=subprocess.PIPE,
            stdout=stdout,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        )

    def test_a_kill_leaves_each_file_old_or_new(self) -> None:
        interrupted = 0
        for arguments in FIXES:
            for watched in self.files[:5]:
                self.write_files()
                before = watched.stat()
                with self.start(arguments, subprocess.DEVNULL) as process:
                    while process.poll() is None and watched.stat().st_ino == before.st_ino:
                        time.sleep(0.0002)
                    process.kill()
                texts = {file.read_text() for file in self.files}
                self.assertTrue(texts <= {OLD, NEW})
                interrupted += process.returncode == -signal.SIGKILL and len(texts) == 2
        self.assertGreater(interrupted, 0)

    def test_a_full_disk_leaves_the_old_files_and_no_others(self) -> None:
        for arguments in FIXES:
            with self.start(arguments, subprocess.DEVNULL, room=len(NEW) // 2) as process:
                _, errors = process.communicate(timeout=60)
            self.assertEqual(process.returncode, 2)
            self.assertIn("cannot write 0.sql: File too large", errors)
            self.assertTrue(all(file.read_text() == OLD for file in self.files))
            self.assertCountEqual(self.folder.iterdir(), self.files)

    def test_a_closed_pipe_is_quiet(self) -> None:
        reading, writing = os.pipe()
        os.close(reading)
        self.addCleanup(os.close, writing)
        for arguments in PRINTERS:
            with self.subTest(arguments), self.start(arguments, writing) as process:
                _, errors = process.communicate('{"command": "health"}\n', timeout=60)
                self.assertEqual(errors, "")
                self.assertIn(process.returncode, (0, 1))

    def test_output_to_a_full_disk_is_an_error(self) -> None:
        full = self.enterContext(Path("/dev/full").open("wb"))
        for arguments in PRINTERS:
            with self.subTest(arguments), self.start(arguments, full.fileno()) as process:
                _, errors = process.communicate('{"command": "health"}\n', timeout=60)
                self.assertIn("cannot write the output: No space left on device", errors)
                self.assertEqual(process.returncode, 2)
