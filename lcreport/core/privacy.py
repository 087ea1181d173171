"""Keep paths, addresses, hosts and secrets out of reports, which are shared and archived."""

import math
import re
from collections.abc import Mapping
from functools import lru_cache

from lcreport.core.curves import Setting

HIDDEN = "[hidden]"

_LONGEST_SETTING = 120  # characters; longer text is a prompt, a command or a dump
# The long patterns are compiled when they are first used, which many reports never do.
_SECRET_WORDS = (
    r"pass(?:word|wd|phrase)|pwd|secrets?|credentials?|authorization|cookie|"
    r"(?:api|access|account|private|secret|auth|wandb|license)[ _-]?key|"
    r"(?:api|access|auth|hub|hf|bearer|refresh|session|github|sas)[ _-]?token"
)
_SECRET_KEY = (
    rf"(?i){_SECRET_WORDS}|(?:^|\.)(?:token|key|auth|pass)$|"
    r"(?:^|[._-])(?:user(?:_?(?:name|id))?|login|e?mail|host(?:_?name)?|entity|dsn|ur[il]|addr(?:ess)?|endpoint)$"
)
_TOKEN = (
    r"\b(?:(?:sk|pk|hf|gh[opsu]|github_pat|glpat|xox[abp])[-_][\w-]{16,}|AKIA[0-9A-Z]{16}|eyJ[\w.-]{20,}|"
    r"(?=(?:[a-zA-Z+]{0,40}\d){3})[a-zA-Z0-9+]{32,}=*)"
)
_ADDRESS = (
    r"\b[a-zA-Z][\w+.:-]{0,40}://\S*[^\s.,;)'\"]|"  # postgresql://user:password@host/name
    r"(?<![^\s'\"(=])[^\s@'\"(=]{1,200}@[a-zA-Z][\w.:/-]*\w|"  # user:password@host, but not pass@1
    r"\b\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?\b|"
    r"(?<![\w:])(?:[0-9a-f]{0,4}:){3,7}[0-9a-f]{1,4}\b|"
    r"(?<![\w.-])(?![\w.-]*\.py:)[a-zA-Z][\w-]*(?:\.[\w-]+)*:\d{4,5}\b|"  # host:5432
    r"(?<![\w.-])(?:[\w-]+\.)+(?:com|org|net|io|ai|edu|gov|cloud|dev|local|lan|internal|corp|example|co|uk|de|fr)"
    r"\b(?![\w.-]*\w)"
)
_VALUE = r"""(?:"[^"]*"|'[^']*'|\{[^}]*\}|(?:(?:Bearer|Basic) )?[^\s,;&)]+)"""
_CONNECTION_WORDS = r"token|host(?:name)?|server|data source|user(?:name| id)?|uid"
# password=x, "token": "x", and as databases put it: for user "x"
_ASSIGNED = (
    rf"""(?i)((?:{_SECRET_WORDS}|\b(?:{_CONNECTION_WORDS}))["']?\s*[=:]\s*|--(?:{_SECRET_WORDS}|token) |"""
    rf"""\bBearer |\b(?:user|host(?: name)?|server(?: at| on)?) (?=["'])){_VALUE}"""
)
_PRIVATE = f"{_ADDRESS}|{_TOKEN}"
_FOLDERS = re.compile(r"(?<![\w/.:])(?:[A-Za-z]:|~\w*)?(?:[/\\]+[^\s/\\'\"]+)+[/\\]+(?=[^\s/\\])")
_HOME = re.compile(
    r"(?<![\w/.:])(?:[A-Za-z]:)?[/\\]+(?:home|users|scratch)[/\\]+[^\s/\\'\"]+[/\\]*(?![^\s'\"])", re.I
)
# A model's id on a hub, such as google/vit-base, has one slash and is no path.
_PATH = r"(?:^|[\s=\[(,'\"])(?:[/~$]\S|\.\.?/|[A-Za-z]:/)|\\|/.*/|/$|/.*\.[a-zA-Z]{1,8}$"
_EVENT_FILE_HOST = re.compile(
    r"(tfevents\.\d+\.)[^\s/:,'\"]+?(?=(?:\.\d+\.\d+)?(?:\.v2)?\.?(?:[\s/:,'\"]|$))"
)
_RUN_FOLDER_HOST = re.compile(
    r"([A-Z][a-z]{2}\d\d_\d\d-\d\d-\d\d_)[^\s/:,'\"()]+?(?=[-_]tag[-_]|(?:\.csv|\.json)?(?:[\s/:,'\"()]|$))"
)


@lru_cache(maxsize=4096)
def without_host(name: str) -> str:
    """TensorBoard puts the machine's name in those of its files and folders. The word 'host' takes its place."""
    return _RUN_FOLDER_HOST.sub(r"\1host", _EVENT_FILE_HOST.sub(r"\1host", name))


def public_text(text: str) -> str:
    """Text from a file or an exception, without addresses and secrets, and with each path cut to its last part."""
    text = re.sub(_ASSIGNED, rf"\1{HIDDEN}", re.sub(_PRIVATE, HIDDEN, without_host(text)))
    return without_folders(text)


def without_folders(text: str) -> str:
    """Each absolute path cut to its last part, unless that is a user's own folder."""
    return _FOLDERS.sub("", _HOME.sub(HIDDEN, text))


def public_settings(settings: Mapping[str, object]) -> dict[str, Setting]:
    """The settings that may be shown. A value that is no plain number, switch or null becomes text."""
    public: dict[str, Setting] = {}
    for key, value in settings.items():
        if _is_secret_key(key):
            continue
        if value is None or isinstance(value, bool) or (isinstance(value, int) and abs(value) < 2**63):
            public[key] = value
        elif isinstance(value, float) and math.isfinite(value):
            public[key] = float(value)
        elif not looks_private(text := str(value)):
            public[key] = text.encode(errors="replace").decode()
    return public


@lru_cache(maxsize=4096)
def looks_private(value: str) -> bool:
    """Whether a setting's value looks like a path, an address or a secret."""
    return len(value) > _LONGEST_SETTING or bool(re.search(_PATH, value)) or public_text(value) != value


@lru_cache(maxsize=4096)
def _is_secret_key(key: str) -> bool:
    return len(key) > _LONGEST_SETTING or public_text(key) != key or bool(re.search(_SECRET_KEY, key))
