"""Check an archived report from the file alone, and say exactly what was and was not checked."""

from collections.abc import Sequence
from pathlib import Path

from lcreport.base.errors import InputError
from lcreport.outputs.verify import contents, signatures, sources
from lcreport.outputs.verify.findings import Check, Verification
from lcreport.store import saved


def verify(
    path: Path, source_folder: Path | None = None, templates: Path | None = None, trusted: Sequence[Path] = ()
) -> Verification:
    data = saved.read_bytes(path)
    is_pdf = saved.is_pdf(data)
    stored = saved.embedded_json(data, path.name) if is_pdf else data
    if source_folder and not source_folder.is_dir():
        raise InputError(f"{source_folder}: not a folder. Give the folder that holds the original files.")
    try:
        report = saved.parse(stored, path.name).report
    except saved.Damaged as error:
        return Verification(None, [Check("the stored data", contents.UNCHANGED, [str(error)])])

    decoded = saved.decoded(stored)
    checks = [
        contents.check_id(decoded, report),
        contents.check_hashes(decoded),
        contents.check_results(report),
    ]
    signature = signatures.check_signature(data, path.name, trusted)
    if is_pdf:
        from lcreport.outputs.verify.pages import check_pages

        is_trusted = not (signature.differences or signature.skipped)
        checks += check_pages(data, path.name, report, stored, templates, is_trusted=is_trusted)
        checks += sources.check_attached(data, path.name, report)
    if report.sources:
        checks.append(sources.check_originals(report, source_folder))
    return Verification(report, [*checks, signature])
