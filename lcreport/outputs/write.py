"""Write a report in the formats that the file names ask for."""

import warnings
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from lcreport.base.errors import OutputError, SettingsError
from lcreport.core.report import StoredReport
from lcreport.core.settings import Settings
from lcreport.outputs.files import refuse_inputs, safe_name, write_all
from lcreport.outputs.replacing import HTML_MARK, refuse_losses
from lcreport.outputs.signing import load_signer, signed
from lcreport.pages.theme import Theme, load_theme
from lcreport.readers import SourceFile
from lcreport.store import saved

SUFFIXES = (".html", ".pdf", ".json", ".md", ".csv")


def check_suffixes(outputs: Sequence[Path]) -> None:
    for path in outputs:
        if path.suffix.lower() not in SUFFIXES:
            raise SettingsError(f"{path}: the suffix picks the format. Use one of {', '.join(SUFFIXES)}.")


def write_report(
    report: StoredReport,
    outputs: Sequence[Path],
    settings: Settings,
    inputs: Collection[Path],
    sources: Sequence[SourceFile],
    failures: Sequence[str] | None = None,
    json: bytes | None = None,
) -> None:
    """`failures` are those of the gate, where one was run. `json` is what a recovered report was stored as.

    A PDF that cannot be made does not hold back the rest.
    """
    check_suffixes(outputs)
    theme = load_theme(settings)
    pdfs = [path for path in outputs if path.suffix.lower() == ".pdf"]
    signer = load_signer(Path(settings.sign)) if settings.sign and pdfs else None
    if settings.sign and outputs and not pdfs:
        warnings.warn("Only a PDF can be signed, and no output is one.", stacklevel=3)
    charts = list(_chart_files(report, Path(settings.charts))) if settings.charts else []
    named = [Path(path) for path in (settings.logo, settings.css, settings.sign) if path]
    every = [*outputs, *(path for path, _ in charts)]
    refuse_inputs(every, [*inputs, *named])
    if not settings.force:
        refuse_losses(every, report, Path(settings.baseline) if settings.baseline else None)
    files = [
        (path, _content(report, path, theme, failures, json)) for path in outputs if path not in pdfs
    ] + charts
    try:
        if pdfs:
            from lcreport.outputs.pdf.document import pdf_of

            pdf = pdf_of(report, theme, sources if settings.attach_sources else (), json)
            if signer:
                pdf = signed(pdf, signer)
            files += [(path, pdf) for path in pdfs]
    except OutputError:
        write_all(files)
        raise
    write_all(files)


def _content(
    report: StoredReport, path: Path, theme: Theme, failures: Sequence[str] | None, json: bytes | None
) -> bytes:
    suffix = path.suffix.lower()
    if suffix == ".json":
        return json or saved.stored_form(report)
    if suffix == ".csv":
        from lcreport.outputs.data import csv_of

        return csv_of(report)
    if suffix == ".md":
        from lcreport.outputs.markdown import markdown_of

        return markdown_of(report, failures).encode()
    from lcreport.pages.review import review_page

    page = review_page(report, theme).encode()
    # A custom template may leave out the mark by which the next build knows the file as ours.
    return page if HTML_MARK in page else page + b"<!-- " + HTML_MARK + b'"> -->\n'


def _chart_files(report: StoredReport, folder: Path) -> Iterator[tuple[Path, bytes]]:
    from lcreport.charts.svg import for_file
    from lcreport.pages.cards import all_cards
    from lcreport.pages.comparison import comparison_cards

    taken: set[str] = set()
    for card in (*all_cards(report), *comparison_cards(report)):
        if card.scene and card.state == "ready":
            title = f"{card.name}, {card.kind}"
            name = safe_name(title if title not in taken else f"{title} {card.id}")
            taken.add(title)
            yield folder / f"{name}.svg", for_file(card.scene, title, card.alt).encode()
