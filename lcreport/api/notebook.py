"""Show a page in Jupyter."""

import html

from lcreport.pipeline import Built

_FIT = (
    "const body = this.contentDocument.body;"
    "new ResizeObserver(() => this.style.height = body.offsetHeight + 4 + 'px').observe(body)"
)


def framed(built: Built, *, cards_only: bool = False) -> str:
    """A frame keeps the page's styles and ids apart from the notebook's."""
    from lcreport.pages.review import review_page
    from lcreport.pages.theme import load_theme

    page = review_page(
        built.report, load_theme(built.settings), template="curve.html.j2" if cards_only else "report.html.j2"
    )
    # In a frame, a link to "#m1" would otherwise load the notebook itself.
    page = page.replace("<head>", '<head>\n<base href="about:srcdoc">', 1)
    return (
        f'<div><iframe title="{html.escape(built.report.title)}" srcdoc="{html.escape(page)}" '
        f'onload="{html.escape(_FIT)}" '
        f'style="width:100%;height:{560 if cards_only else 800}px;border:0"></iframe></div>'
    )
