"""Messages to the terminal."""

import os
import sys

import click

from lcreport.base.errors import OutputError
from lcreport.wording.text import one_line


def say(text: str, *, err: bool = False) -> None:
    """A reader that has gone away, as after `| head`, changes neither the work nor the exit code."""
    try:
        click.echo(text, err=err)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), (sys.stderr if err else sys.stdout).fileno())
        if not (err or isinstance(error, BrokenPipeError)):
            raise OutputError(f"Standard output cannot be written: {error.strerror}.") from None


def complain(message: str, kind: str = "error") -> None:
    for line in message.split("\n"):
        say(f"{kind}: {one_line(line)}", err=True)
