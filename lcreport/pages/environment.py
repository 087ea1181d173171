"""The Jinja environment."""

import hashlib
import traceback
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from lcreport.base.errors import OutputError
from lcreport.charts.palette import colours
from lcreport.charts.svg import role_styles
from lcreport.pages.theme import Theme
from lcreport.wording.text import printable, unbroken

__all__ = ["Markup", "render"]


class _CompiledTemplates(jinja2.FileSystemBytecodeCache):
    """Compiling takes longer than a small report does. The cache is an aid, so its failure is no error.

    Each entry starts with its checksum, since damaged code could load and then do anything.
    """

    def load_bytecode(self, bucket: jinja2.bccache.Bucket) -> None:
        with suppress(OSError):
            checksum, _, code = self._entry(bucket).read_bytes().partition(b"\n")
            if checksum == _checksum(code):
                bucket.bytecode_from_string(code)

    def dump_bytecode(self, bucket: jinja2.bccache.Bucket) -> None:
        code = bucket.bytecode_to_string()
        with suppress(OSError):
            self._entry(bucket).write_bytes(_checksum(code) + b"\n" + code)

    def _entry(self, bucket: jinja2.bccache.Bucket) -> Path:
        return Path(self.directory, f"lcreport-{bucket.key}.code")


def _checksum(code: bytes) -> bytes:
    return hashlib.sha256(code).hexdigest().encode()


def render(template: str, theme: Theme, **context: Any) -> str:
    try:
        page = _environment(theme.templates).get_template(template)
        # The stylesheet must not be able to close the element that holds it.
        extra_css = Markup(theme.css.replace("</", "<\\/"))
        return printable(page.render(logo=theme.logo and theme.logo.uri, extra_css=extra_css, **context))
    except Exception as error:
        if theme.templates is None:
            raise
        raise OutputError(_blame(error, theme.templates)) from None


@lru_cache(maxsize=8)
def _environment(overrides: Path | None) -> jinja2.Environment:
    ours = jinja2.PackageLoader("lcreport.templates", ".")
    theirs = [jinja2.FileSystemLoader(overrides)] if overrides else []
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([*theirs, ours, jinja2.PrefixLoader({"lcreport": ours})]),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
        auto_reload=overrides is not None,
        bytecode_cache=_cache(),
    )
    environment.filters.update(unbroken=unbroken)
    environment.globals.update(colours=colours, role_styles=lambda: Markup(role_styles()))
    return environment


def _cache() -> jinja2.BytecodeCache | None:
    with suppress(OSError, RuntimeError):  # there is no temporary folder of our own
        return _CompiledTemplates()
    return None


def _blame(error: Exception, folder: Path) -> str:
    """A user's template can fail in any way that Python can. Name its file and line."""
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if Path(frame.filename).is_relative_to(folder)
    ]
    place = f"{Path(frames[-1].filename).name}, line {frames[-1].lineno}" if frames else folder.name
    if isinstance(error, RecursionError):
        return (
            f'{place}: a template extends itself. To extend the original, write "lcreport/" before its name.'
        )
    missing = "no template is called " if isinstance(error, jinja2.TemplateNotFound) else ""
    return f"{place}: {missing}{str(error).rstrip('.')}."
