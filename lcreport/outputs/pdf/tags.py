"""Make WeasyPrint's tags fewer and simpler, before it writes them.

It tags every box and every line of text. Without the tags that say nothing, a screen reader has less to
step through, and a long report needs a third of the memory. This works on the pydyf objects that
WeasyPrint's `finisher` option hands over.
"""

from typing import Any

_MEANINGLESS = ("/Span", "/NonStruct")


def simplify_tags(pdf: Any) -> None:
    objects = {item.reference: item for item in pdf.objects}
    root = objects[pdf.catalog["StructTreeRoot"]]
    heirs: dict[bytes, bytes] = {}  # for each tag that is removed, the one that takes over its content
    for document in root["K"]:
        for child in objects[document]["K"]:
            _simplify(objects[child], objects, heirs)
    # The parent tree leads back from each page's content to its tags.
    for owners in objects[root["ParentTree"]]["Nums"][1::2]:
        if isinstance(owners, list):
            owners[:] = [heirs.get(owner, owner) for owner in owners]


def _simplify(element: Any, objects: dict[bytes, Any], heirs: dict[bytes, bytes]) -> None:
    reference = element.reference
    kept = []
    waiting = element["K"][::-1]
    while waiting:
        kid = waiting.pop()
        if isinstance(kid, int) or objects[kid]["Type"] != "/StructElem":  # content, or a link's annotation
            kept.append(kid)
        elif _says_nothing(child := objects[kid], objects):
            waiting += child["K"][::-1]
            heirs[kid] = reference
            child.free = "f"
        else:
            child["P"] = reference
            kept.append(kid)
            _simplify(child, objects, heirs)
    element["K"][:] = kept
    if element["S"] == "/TR":
        _scope_headers([objects[kid] for kid in kept])


def _says_nothing(element: Any, objects: dict[bytes, Any]) -> bool:
    return element["S"] in _MEANINGLESS and not any(
        objects[kid]["Type"] == "/OBJR" for kid in element["K"] if not isinstance(kid, int)
    )


def _scope_headers(row: list[Any]) -> None:
    """Each header says what it heads. WeasyPrint has cells name their headers by ids, which clash between parts."""
    cells = [cell for cell in row if cell["S"] in ("/TH", "/TD")]
    scope = "/Row" if any(cell["S"] == "/TD" for cell in cells) else "/Column"
    for cell in cells:
        attributes = cell["A"]
        attributes.pop("Headers", None)
        cell.pop("ID", None)
        if cell["S"] == "/TH":
            attributes["Scope"] = scope
        elif attributes.keys() == {"O"}:  # only the name of the attributes' owner is left
            del cell["A"]
