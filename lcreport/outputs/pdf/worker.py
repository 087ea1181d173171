"""The program of a process that sets parts: pickled jobs come in on stdin, and the answers go out on stdout."""

import gc
import os
import pickle
import sys
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from lcreport.base.errors import OutputError
from lcreport.outputs.pdf.typesetting import NoPango, answers_to, load_weasyprint

# Freeing a part's pages takes an eighth of its time, so it is put off until they take about 200 MB.
MOST_TAGS_HELD = 22_000


def serve(jobs: BinaryIO, answers: BinaryIO) -> None:
    def send(answer: object) -> None:
        pickle.dump(answer, answers)
        answers.flush()

    gc.disable()
    with suppress(NoPango):  # the first job will tell of it
        load_weasyprint()
    gc.freeze()
    held = 0
    while True:
        job = pickle.load(jobs)
        size = job.html.count("<")
        if held + size > MOST_TAGS_HELD:
            gc.collect()
            held = 0
        held += size
        try:
            for answer in answers_to(job):
                send(answer)
        except OutputError as error:
            send(error)


def main() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not get among the answers
    with suppress(EOFError, BrokenPipeError):  # the parent has gone
        serve(sys.stdin.buffer, answers)
    # The parent removes this process's temporary folder, unless it was killed.
    with suppress(OSError):
        Path(sys.argv[1]).rmdir()


if __name__ == "__main__":
    main()
