"""The command line. Exit 0: done. 1: a gate or a verification failed. 2: wrong usage, or an input or output failed."""

import codecs
import gc
import io
import os
import sys
import warnings

FAILED, FAULT, INTERRUPTED = 1, 2, 130
_PLAIN_SIGNS = {
    "−": "-",
    "–": "-",
    "≥": ">=",
    "≤": "<=",
    "±": "+/-",
    "×": "x",
    "…": "...",
    "²": "2",
    "ρ": "rho",
}
_PLAIN_SIGNS |= {"“": '"', "”": '"', "’": "'", "·": "-"}


def _plain_signs(error: UnicodeError) -> tuple[str, int]:
    """On a console that lacks a sign, such as Windows-1252 the minus, write what a typewriter would."""
    assert isinstance(error, UnicodeEncodeError)
    return "".join(_PLAIN_SIGNS.get(sign, "?") for sign in error.object[error.start : error.end]), error.end


def main() -> None:
    # Our matrices are tiny: BLAS threads only cost start-up time. And a short run gains nothing from collection.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.disable()
    codecs.register_error("lcreport.plain", _plain_signs)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="lcreport.plain")
    try:
        code = run(sys.argv[1:])
    except KeyboardInterrupt:
        code = INTERRUPTED
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        # Python's own exit code would be 1, which a pipeline reads as a failed gate.
        print(f"error: a fault in lcreport: {error!r}. Set PYTHONDEVMODE=1 to see where.", file=sys.stderr)
        code = FAULT
    gc.freeze()  # spares the interpreter a last walk over every object
    sys.exit(code)


def run(arguments: list[str]) -> int:
    import click

    from lcreport.base.errors import LcreportError
    from lcreport.cli.commands import commands
    from lcreport.cli.printing import complain

    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: complain(str(message), "warning")
            return int(commands.main(arguments, "lcreport", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
    except click.Abort:
        complain("Interrupted. No output is left half written.")
        return INTERRUPTED
    except LcreportError as error:
        complain(str(error))
    except MemoryError:
        complain("Out of memory. Build fewer models or shorter logs at a time.")
    return FAULT
