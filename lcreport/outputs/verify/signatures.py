"""Check a PDF's signatures: that nothing changed after them, and who made them. No request is made."""

import io
import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from lcreport.base.errors import SettingsError
from lcreport.outputs.signing import require_pyhanko
from lcreport.outputs.verify.findings import Check
from lcreport.store import saved

AUTHOR = "who made the report"


def check_signature(data: bytes, name: str, trusted: Sequence[Path]) -> Check:
    subject = "the signature"
    if trusted:
        require_pyhanko("Checking a signature")
    roots = [certificate for path in trusted for certificate in _certificates(path)]
    if not _is_signed(data, name):
        if trusted:
            return Check(subject, AUTHOR, ["The file is not signed."])
        return Check(subject, AUTHOR, skipped="the file is not signed")
    try:
        require_pyhanko("that")
    except SettingsError as error:
        return Check(subject, AUTHOR, skipped=str(error))

    # pyHanko starts an event loop, and a notebook's thread already has one.
    with ThreadPoolExecutor(1) as thread:
        try:
            status = thread.submit(_last_status, data, roots).result()
        except Exception as error:  # it fails on damage with errors of any type
            return Check(subject, AUTHOR, [f"It cannot be read: {error}."])
    signer = status.signing_cert.subject.human_friendly
    if not (status.intact and status.valid):
        return Check(subject, AUTHOR, ["The file was changed after it was signed."])
    if status.coverage.name != "ENTIRE_FILE":
        return Check(subject, AUTHOR, ["Something was added to the file after it was signed."])
    if not trusted:
        return Check(
            subject, AUTHOR, skipped=f"it is whole, and names “{signer}”. Give a certificate with --trust"
        )
    if not status.trusted:
        return Check(
            subject,
            AUTHOR,
            [f"It names “{signer}”, for whom no certificate given vouches at the time of signing."],
        )
    return Check(subject, f"“{signer}” signed this very file")


def _is_signed(data: bytes, name: str) -> bool:
    if not saved.is_pdf(data):
        return False
    with saved.opened_pdf(data, name) as pdf:
        return any(field.field_type == "/Sig" and "/V" in field.obj for field in pdf.acroform.fields)


def _certificates(path: Path) -> list[Any]:
    from pyhanko.keys import load_certs_from_pemder_data

    data = saved.read_bytes(path)
    try:
        certificates = [
            certificate for certificate in load_certs_from_pemder_data(data) if certificate.native
        ]
    except (ValueError, TypeError):
        certificates = []
    if not certificates:
        raise SettingsError(
            f"{path.name}: holds no certificate. Give the signer's or its issuer's, as PEM or DER."
        )
    return certificates


def _last_status(data: bytes, roots: list[Any]) -> Any:
    """Only the last signature can cover the whole file."""
    from asn1crypto.cms import ContentInfo
    from pyhanko.pdf_utils.reader import PdfFileReader
    from pyhanko.sign.validation import validate_pdf_signature
    from pyhanko.sign.validation.settings import KeyUsageConstraints
    from pyhanko_certvalidator import ValidationContext

    for library in ("pyhanko", "pyhanko_certvalidator"):
        logging.getLogger(library).setLevel(logging.CRITICAL)  # they log a traceback for an unknown signer
    signature = PdfFileReader(io.BytesIO(data)).embedded_regular_signatures[-1]
    # The room that was kept for the signature is the one part that it cannot cover.
    if signature.pkcs7_content[len(ContentInfo.load(signature.pkcs7_content).dump()) :].strip(b"\0"):
        raise ValueError("the padding after it was changed")
    # An archive outlives its certificates, so they are judged as of the day of signing.
    context = ValidationContext(
        trust_roots=roots, allow_fetching=False, moment=signature.self_reported_timestamp
    )
    return validate_pdf_signature(
        signature,
        context,
        ts_validation_context=ValidationContext(trust_roots=roots, allow_fetching=False),
        key_usage_settings=KeyUsageConstraints(key_usage=set()),
        skip_diff=True,
    )
