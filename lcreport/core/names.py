"""How the names of models, segments and series are compared."""

import re
from functools import lru_cache

NAMES_OF_THE_WHOLE = ("", "all", "overall")  # where a segment's name would stand
_SPACING, _BETWEEN_DIGITS = re.compile(r"[\s_]+"), re.compile(r"(?<=\d)[\s_]+(?=\d)")


@lru_cache(maxsize=16384)
def plain_name(name: str) -> str:
    """The form in which names of models, segments and series are compared.

    Letter case and spacing never matter, except that mlp_1_28 is not mlp_12_8.
    """
    return _SPACING.sub("", _BETWEEN_DIGITS.sub("-", name.casefold()))
