"""What one printed line says: which of its numbers has which name."""

import re
from dataclasses import replace
from itertools import takewhile

from lcreport.readers.formats.console import partners
from lcreport.readers.formats.console.fields import Field, Line, Role, Span
from lcreport.readers.headings.meaning import STRONG, Heading, key_of, split_of
from lcreport.readers.request import Request

NO_VALUES = re.compile(
    r"""^.{0,100}?\b(?:INFO|DEBUG|WARNING|WARN|NOTICE)\b  # a logger's prefix
    | \[[\d:]+<[\d:?]+ | \d+%\|[^|]*\| | \d+%(?=\s+\d+/\d)  # tqdm's times, and its bar
    | \d{2,4}[-/]\d\d[-/]\d{2,4}T? | (?:\d\d[-/]\d\d\ )?\d+:\d\d:\d\d(?:[.,]\d+)?  # dates and times
    | \b\w+\.(?:py|cc|cpp):\d+ | (?<!\S)\S+\.(?:ckpt|pth?|h5|hdf5|keras)\b  # places in code, and checkpoints""",
    re.VERBOSE,
)
# The brackets of "Reward (last 10): 5.2". Those of "Loss (epoch 3)" and "Accuracy (top 5)" matter.
_WINDOW = re.compile(
    r"\((?![^()]*(?:top|epoch|step|iter))[^()]{0,30}\b\d+\b[^()]{0,30}\)(?= ?[:=])", re.IGNORECASE
)
_TOKEN = re.compile(
    r"""(?P<number>[-+−]?(?:\d+(?:,\d+(?![\d.]*[/-]\d))*(?:\.\d+|\.(?=[,)\]]))?|\.\d+)(?:e[-+]?\d+)?
        |[-+]?(?:nan|inf(?:inity)?)\b)
      (?:(?:\ */\ *|\ of\ )(?P<total>\d+(?:,\d{3})*)(?!\.?\d))?
      (?P<unit>\ ?%|(?!train|val|test|eval|loss|acc)[^\W\d]+)?  # 0.5val_loss has lost a space
    | (?P<word>(?:epoch|step|iter|fold)_?(?=\d+(?![\w-]|\.\w))
        |top[ ]\d+|[^\W\d](?:[^\W\d]|(?<=[a-z\d_])\d)*  # a digit after a Chinese word starts a number
        (?:(?:@\[?0?\.\d+:0?\.\d+\]?|(?<=\d):\d\d)(?=\s*[:=])|[-/@.]\w+|'s\b)*)""",
    re.VERBOSE | re.IGNORECASE,
)
# What may stand between a name and its number: `loss': tensor(`, `Accuracy (%) = `, `Epoch [`.
_LINK = re.compile(
    r"""(?:\ ?\((?P<aside>[^()]*)\)(?=\s*[:=\[]|\ at\ ))?['"]?\.?[\ \t]*
    (?P<sign>[-=]+>|[:=：→]|\#|(?<=\ )-\ )?\s*['"]?
    (?:(?:tensor|tf\.Tensor|array|(?:np|numpy)\.\w+)\()?\[?\ *""",
    re.VERBOSE,
)
_BAR = re.compile(r"\d+/\d+ \[[\d:]+<|^\s*\d+/\d+ (?:\[[=>.]+\]|━|- \d+m?s)")
# Words of a remark about a value, such as "val_loss improved from 0.5" or "Best so far: 0.9".
_REMARK = re.compile(
    r"(?<![a-z])(?:best|lowest|highest|sav(?:e|ed|ing)\b|improv|(?:de|in)creased|reducing|restor|resum"
    r"|load(?:ed|ing)|final(?![ _](?:train|val|loss))|early.?stop|previous|did not"
    r"|mejor|melhor|meilleur|terbaik|лучш)|最[佳优好低高终]|保存|改善|최고",
    re.IGNORECASE,
)
_SETTINGS = re.compile(r"\b(?:Namespace|\w*Arguments|\w*Config)\(\w+=")
_TITLE_IN_BRACKETS = re.compile(r"\[[A-Za-z][^\[\]\d=:]*\](?! ?[:=]? ?-?\d)")  # [Diffusion-Val] has two words
_DURATION = re.compile(r" (?:seconds|secs|minutes|hours)\b(?! ?[:=/])")
_FLAG = re.compile(r"[\[(*]\w+[\])*]")  # the [best] that marks an ordinary line
_BESIDE = re.compile(r"[±+(]")  # in front of a spread, or of a remark in brackets
_LINKING = frozenset(
    ["a", "the", "is", "was", "of", "on", "for", "at", "in", "after", "current", "reached", "my", "de"]
)
_OPENING = frozenset(
    ["with", "and", "done", "finished", "completed", "complete", "ended", "summary", "result", "results"]
)
_NO_COUNTER = frozenset(["per", "warmup", "max", "every", "last", "start", "ms", "s", "avg", "mean", "time"])
_PLANS = re.compile(r"epochs|(?:num|n|total|max)(?:epoch|step|iter|iteration)s?|(?:eval|val|test)steps")
_MULTIPLES = ("k", "K", "M")
_LONGEST_NAME = 4  # words


def is_measure(meaning: Heading) -> bool:
    return meaning.role == "measure"


def is_held_out(meaning: Heading) -> bool:
    return meaning.split in ("val", "test")


def counter_role(name: str, request: Request) -> Role | None:
    meaning = request.heading(name)
    if meaning.role == "fold":
        return "fold"
    if meaning.role != "step" or _PLANS.fullmatch(key_of(name)):
        return None
    if meaning.name not in ("step", "iteration", "round", "batch", "epoch", "episode", "generation"):
        return "step" if meaning.rank < STRONG else None  # a count of tokens is an axis only by request
    return "epoch" if meaning.name in ("epoch", "episode", "generation") else "step"


def read_line(text: str, request: Request) -> Line:
    if _SETTINGS.search(text):
        return Line(text)
    line = Line(text, is_bar=bool(_BAR.search(text)))
    plain = NO_VALUES.sub(lambda found: "|" * len(found[0]), text)
    plain = _WINDOW.sub(lambda found: " " * len(found[0]), plain)
    plain = _TITLE_IN_BRACKETS.sub(lambda found: re.sub("[-_/]", " ", found[0]), plain)
    if re.fullmatch(r"\|[^|]+\|[^|]+\|\s*", plain):  # a boxed table with a name and a value in each row
        plain = " " + plain[1:].replace("|", ":", 1)
    plain, closings = partners.without_closing_sides(plain)
    words: list[re.Match[str]] = []
    waiting = ""  # the "Loss" of "Loss after epoch 3: 0.5"
    shared = ""  # the "Loss" of "Loss: train 0.5, val 0.6"
    for token in _TOKEN.finditer(plain):
        # In "3D loss" and "on the 10000 test images", the number is part of a name.
        if token["word"] or token["unit"] == "D" or plain.endswith(" on the ", 0, token.start()):
            words.append(token)
            continue
        name, span = _name_before(token.start(), words, plain)
        before = [word for word in words if not name or word.end() <= span[0]]
        line.side = next((word[0] for word in reversed(before) if _side_of(word[0])), line.side)
        if not line.fields and _REMARK.search(_FLAG.sub("", plain[: token.start()])):
            return Line(text, is_remark=True)
        words = []
        if not _REMARK.search(" ".join(name)) and _is_plain(token):
            if partners.add(line, token, name, span):
                continue
            if len(name) == 1 and _side_of(name[0]):
                shared = partners.metric_in_front(plain, span[0]) or shared
                name = [*name, *shared.split()]
            following = plain[token.end() : token.end() + 20]
            name, second = _first_of_pair(name or waiting.split(), following, line.side)
            waiting = _add(line, token, name, span, request) or second
    line.side = next((word[0] for word in reversed(words) if _side_of(word[0])), line.side)
    line.fields = [partners.settled(each, line, closings, request) for each in line.fields]
    # The Hugging Face trainer closes with the mean of the whole run, under the name train_loss.
    if "train_runtime" in text and "train_loss" in text:
        return Line(text, is_remark=True)
    line.is_remark = not line.fields and bool(_REMARK.search(plain))
    return line


def _first_of_pair(name: list[str], following: str, side: str) -> tuple[list[str], str]:
    """The two names in "train/val loss: 0.5/0.6". Any other name is its own first."""
    if not re.match(r" ?/ ?-?\d+\.\d", following):
        return name, ""
    if not any("/" in word for word in name):
        # In "Val loss: 0.6 | Perplexity: 1.6/1.8", nothing says which of the two is validation.
        is_unclear = side and _side_of(side) != "train" and not any(map(_side_of, name))
        return [] if is_unclear else name, ""
    return [word.split("/")[0] for word in name], " ".join(word.split("/", 1)[-1] for word in name)


def _side_of(word: str) -> str | None:
    return split_of(word) or ("val" if word.lower() == "evaluating" else None)


def _is_plain(token: re.Match[str]) -> bool:
    """A number with a unit, such as 20ms, is neither a score nor a counter."""
    if _DURATION.match(token.string, token.end()):
        return False
    return (token["unit"] or "%").strip() in ("%", *_MULTIPLES)


def _name_before(position: int, words: list[re.Match[str]], plain: str) -> tuple[list[str], Span]:
    """The words that name the number at a position, and where they stand."""
    for last in range(max(len(words) - 5, 0), len(words)):
        link = _LINK.fullmatch(plain, words[last].end(), position)
        if link and link["sign"] == "- " and not re.match(r"-?\d+\.\d", plain[position : position + 20]):
            continue  # a dash names the 0.5 of "loss - 0.5", and only sets off the 3 of "Train - 3/10"
        if link and (link["sign"] or "\t" not in link[0]):
            break
    else:
        return [], (0, 0)
    if words[last][0] in ("on", "for") and not link["sign"]:  # "training on 738 words"
        return [], (0, 0)
    first = last
    while first and re.fullmatch(r" | \([^()]*\) ", plain[words[first - 1].end() : words[first].start()]):
        if words[first - 1][0].lower() in _OPENING:
            break
        first -= 1
    name = [word[0].removesuffix("'s") for word in words[first : last + 1]]
    if "on" in name[1:] and (sides := [word for word in name[name.index("on") :] if _side_of(word)]):
        name = [
            *takewhile(lambda word: word not in ("of", "on"), name),
            sides[0],
        ]  # "Accuracy on test images"
    name = [word for word in name if word.lower() not in _LINKING][-_LONGEST_NAME:]
    if link["aside"] and len(link["aside"].split()) == 1 and link["aside"] != "%":
        name.append(link["aside"])
    return name, (words[first].start(), words[last].end())


def _add(line: Line, token: re.Match[str], words: list[str], name: Span, request: Request) -> str:
    """Give a number its place in the line. Returns a name that is left for the next number."""
    total = token.span("total") if token["total"] else None
    has_multiple = token["unit"] in _MULTIPLES and not total
    span = token.start(), token.end("unit" if has_multiple else "number")
    label = " ".join(words)
    counter, rest = _counter_in(words, request)
    if counter and (role := counter_role(counter, request)):
        line.side = next((word for word in words if _side_of(word)), line.side)
        if role == "epoch":  # a number in front of the epoch is a process's rank
            line.fields = [other for other in line.fields if other.role != "bare"]
        line.fields.append(Field(counter, role, span, total))
        names_value = is_measure(request.heading(rest)) and request.heading(rest).name
        if role == "epoch" and not names_value:
            tags = _TITLE_IN_BRACKETS.findall(NO_VALUES.sub("", line.text[: name[0]]) + " ")
            title = [*rest.split(), *(tag.strip("[]") for tag in tags)]
            line.title = " ".join(word for word in title if not _side_of(word))
        return rest if names_value else ""
    meaning = request.heading(label)
    has_values = any(other.role == "value" for other in line.fields)
    is_whole = token["number"].replace(",", "").isdigit() and not token["unit"]
    if is_whole and total and not (is_measure(meaning) and meaning.name):
        line.side = next((word for word in words if _side_of(word)), line.side)
        if line.is_bar or not has_values or line.text[: span[0]].rstrip().endswith("["):
            line.fields.append(Field("", "bare", span, total))
    elif label:
        percent = "%" in (token["unit"] or "")
        whole = _sided(line, label, request)
        line.fields.append(Field(whole, "value", span, total, percent, name, bool(line.side), whole != label))
    elif is_whole and not has_values and _opens_line(line, span[0]):
        line.fields.append(Field("", "bare", span))
    elif _is_running_mean(line, token):
        last = line.fields.pop()
        line.fields.append(replace(last, span=span, total=None))
        line.is_bar = True  # as in a progress bar, only the last one counts
    elif not (has_values and _BESIDE.search(line.text, max(span[0] - 4, 0), span[0] + 1)):
        line.unnamed.append(span)
    return ""


def _counter_in(words: list[str], request: Request) -> tuple[str, str]:
    """The counter that ends some words, and the words before it."""
    if len(words) > 1 and (
        words[-2].lower() in _NO_COUNTER or _PLANS.fullmatch(key_of(" ".join(words[-2:])))
    ):
        return "", ""
    sideless = [word for word in words if not _side_of(word)]
    for count in (2, 1):
        name = " ".join(sideless[-count:])
        if len(sideless) >= count and counter_role(name, request):
            return name, " ".join(word for word in words if word not in sideless[-count:])
    return "", ""


def _opens_line(line: Line, position: int) -> bool:
    """A whole number is a counter where only brackets and other counters stand before it."""
    start = (line.fields[-1].total or line.fields[-1].span)[1] if line.fields else 0
    between = NO_VALUES.sub("", line.text[start:position]).rstrip()
    if line.fields:
        return between.endswith("[") or (between == "," and line.text.lstrip().startswith("["))
    return not line.unnamed and not re.search(r"\w", between)


def _is_running_mean(line: Line, token: re.Match[str]) -> bool:
    """PyTorch's meters print "Loss 0.52 (0.61)". Over validation batches, the second is the result."""
    if not line.fields or line.fields[-1].role != "value" or token["unit"]:
        return False
    last = line.fields[-1]
    in_brackets = line.text[last.span[1] : token.start()].replace(" ", "") == "("
    counter = next((each for each in line.fields if each.role != "value" and each.total), None)
    opening = re.findall(r"\w+", line.text[: counter.span[0]]) if counter else []
    validates = any(_side_of(word) in ("val", "test") for word in opening)
    return in_brackets and validates and line.text[token.end() :].startswith(")")


def _sided(line: Line, label: str, request: Request) -> str:
    """A value takes the side last named in its line: "val_loss 0.3 acc 0.9" is validation accuracy."""
    meaning = request.heading(label)
    if meaning.split and is_measure(meaning):
        line.side = meaning.split
    elif line.side and meaning.role in ("measure", "unknown"):
        sided = f"{_side_of(line.side)} {label}"
        twin = request.heading(sided)
        # In "val_loss=0.3, loss=0.2" the side is already taken.
        if not any(request.heading(other.label) == twin for other in line.fields):
            label = sided
    return label
