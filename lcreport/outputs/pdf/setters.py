"""The processes that set a long PDF's parts.

Each is a fresh Python that runs `worker.py`. Unlike `multiprocessing`, that neither forks nor imports the
user's script again, so it works alike in a notebook, in a script without a `__main__` guard, and on Windows.
"""

import gc
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, Any, Protocol, cast

from lcreport.base.errors import OutputError
from lcreport.outputs.pdf.jobs import Job
from lcreport.outputs.pdf.typesetting import answers_to

MOST_PROCESSES = 3  # each takes up to 300 MB


class Setter(Protocol):
    def give(self, job: Job) -> None: ...

    def answer(self) -> Any:
        """The job's `Extent`, and on the next call its `Part`."""


@contextmanager
def started_setters() -> Iterator[list[Setter]]:
    """However the work ends, no process and no file is left."""
    count = min(cores(), MOST_PROCESSES)
    if count == 1 or not sys.executable or getattr(sys, "frozen", False):
        yield [_ThisProcess()]
        return
    with ExitStack() as cleanup:
        try:
            setters: list[Setter] = [_OtherProcess(cleanup) for _ in range(count)]
        except OSError as error:
            raise OutputError(
                f"The PDF cannot be made: no process can be started to set its pages: {error.strerror}."
            ) from None
        yield setters


def cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class _ThisProcess:
    def give(self, job: Job) -> None:
        gc.collect()  # the last part's pages
        self._answers = list(answers_to(job))

    def answer(self) -> Any:
        return self._answers.pop(0)


class _OtherProcess:
    def __init__(self, cleanup: ExitStack) -> None:
        folder = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="lcreport-"))
        self._complaints = cleanup.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "lcreport.outputs.pdf.worker", folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._complaints,
            env=os.environ | {"TMPDIR": folder, "PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        )
        cleanup.callback(self._stop)
        self._jobs = cast(IO[bytes], self._process.stdin)
        self._answers = cast(IO[bytes], self._process.stdout)

    def give(self, job: Job) -> None:
        try:
            pickle.dump(job, self._jobs)
            self._jobs.flush()
        except OSError:
            raise self._failure() from None

    def answer(self) -> Any:
        try:
            answer = pickle.load(self._answers)
        except (EOFError, pickle.UnpicklingError):
            raise self._failure() from None
        if isinstance(answer, OutputError):
            raise answer
        return answer

    def _failure(self) -> OutputError:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(timeout=5)
        code = self._process.returncode
        if code is not None and code < 0:
            cause = f"was killed by signal {-code}. The machine may be short of memory"
        else:
            self._complaints.seek(0)
            lines = self._complaints.read().decode(errors="replace").strip().splitlines()
            cause = f"failed: {lines[-1].rstrip('.')}" if lines else "stopped without giving a reason"
        return OutputError(f"The PDF cannot be made: a process that was setting its pages {cause}.")

    def _stop(self) -> None:
        self._process.kill()
        self._process.wait()
        self._answers.close()
        with suppress(OSError):  # a job may be half sent
            self._jobs.close()
