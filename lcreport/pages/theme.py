"""The user's own logo, stylesheet and templates. Only the files named are read."""

import base64
import re
from pathlib import Path

from msgspec import Struct

from lcreport.base.errors import SettingsError
from lcreport.core.settings import Settings
from lcreport.store import saved

LOGO_TYPES = {".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".svg": "image/svg+xml"}
_FETCHES = re.compile(r"""@import|image-set\(|url\(\s*+["']?+(?!data:|#)""", re.IGNORECASE)


class Logo(Struct, frozen=True):
    suffix: str
    data: bytes

    @property
    def uri(self) -> str:
        return f"data:{LOGO_TYPES[self.suffix]};base64,{base64.b64encode(self.data).decode()}"


class Theme(Struct, frozen=True):
    logo: Logo | None = None
    css: str = ""
    templates: Path | None = None


def load_theme(settings: Settings) -> Theme:
    if settings.templates and not Path(settings.templates).is_dir():
        raise SettingsError(f"templates: {Path(settings.templates).name} is not a folder.")
    return Theme(
        _logo(Path(settings.logo)) if settings.logo else None,
        _css(Path(settings.css)) if settings.css else "",
        Path(settings.templates) if settings.templates else None,
    )


def _logo(path: Path) -> Logo:
    if path.suffix.lower() not in LOGO_TYPES:
        raise SettingsError(f"{path.name}: a logo must be a .png, .jpg or .svg file.")
    return Logo(path.suffix.lower(), saved.read_bytes(path))


def _css(path: Path) -> str:
    try:
        css = saved.read_bytes(path).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise SettingsError(f"{path.name}: not UTF-8 text. Save the stylesheet as UTF-8.") from None
    if fetch := _FETCHES.search(css):
        line = css.count("\n", 0, fetch.start()) + 1
        raise SettingsError(
            f"{path.name}, line {line}: a report fetches nothing. Embed the file as a data: URL."
        )
    return css
