"""Sign a PDF (PAdES). Neither a time-stamp server nor a revocation list is asked."""

import io
import os
import warnings
from pathlib import Path
from typing import Any

from lcreport.base.errors import OutputError, SettingsError, missing_extra
from lcreport.store import saved

PASSWORD_VARIABLE = "LCREPORT_SIGN_PASSWORD"


def require_pyhanko(purpose: str) -> None:
    try:
        with warnings.catch_warnings(action="ignore"):  # its import warns of algorithms that we do not use
            import pyhanko.sign.validation  # noqa: F401
    except ImportError:
        raise SettingsError(missing_extra(purpose, "sign")) from None


def load_signer(path: Path) -> Any:
    """From a PKCS #12 file, or from a PEM file that holds the key and then its certificates."""
    require_pyhanko("Signing")
    from asn1crypto import keys, x509
    from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
    from pyhanko.sign.signers import SimpleSigner
    from pyhanko_certvalidator.registry import SimpleCertificateStore

    key, certificates = _key_and_certificates(path)
    own = [
        certificate for certificate in certificates if key and certificate.public_key() == key.public_key()
    ]
    if not own:
        raise SettingsError(f"{path.name}: does not hold both a private key and that key's certificate.")
    own_certificate, *chain = (
        x509.Certificate.load(c.public_bytes(Encoding.DER)) for c in own[:1] + certificates
    )
    return SimpleSigner(
        own_certificate,
        keys.PrivateKeyInfo.load(key.private_bytes(Encoding.DER, PrivateFormat.PKCS8, NoEncryption())),
        SimpleCertificateStore.from_certs(chain),  # type: ignore[no-untyped-call]
    )


def signed(pdf: bytes, signer: Any) -> bytes:
    """The signature has no box on the page, so the pages stay as `verify` expects them."""
    from concurrent.futures import ThreadPoolExecutor

    from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
    from pyhanko.sign import PdfSignatureMetadata, PdfSigner
    from pyhanko.sign.fields import SigFieldSpec, SigSeedSubFilter
    from pyhanko.sign.general import SigningError

    signing = PdfSigner(
        PdfSignatureMetadata(field_name="Signature", subfilter=SigSeedSubFilter.PADES),
        signer,
        new_field_spec=SigFieldSpec("Signature", readable_field_name="The signature of this report"),
    )
    try:
        # pyHanko starts an event loop, and a notebook's thread already has one.
        with ThreadPoolExecutor(1) as thread:
            written = thread.submit(signing.sign_pdf, IncrementalPdfFileWriter(io.BytesIO(pdf))).result()
    except SigningError as error:
        raise OutputError(f"The PDF cannot be signed: {str(error).rstrip('.')}.") from None
    return bytes(written.getvalue())


def _key_and_certificates(path: Path) -> tuple[Any, list[Any]]:
    from cryptography import x509
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives.serialization import load_pem_private_key, pkcs12

    data = saved.read_bytes(path)
    password = os.fsencode(os.environ.get(PASSWORD_VARIABLE, "")) or None
    try:
        if b"-----BEGIN" in data:
            key = load_pem_private_key(data, password if b"ENCRYPTED" in data else None)
            return key, x509.load_pem_x509_certificates(data)
        packed_key, certificate, others = pkcs12.load_key_and_certificates(data, password)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        remedy = (
            f"Check the password in {PASSWORD_VARIABLE}"
            if password
            else f"Put its password in {PASSWORD_VARIABLE}"
        )
        raise SettingsError(
            f"{path.name}: cannot be opened as a .p12 or .pem file with a private key and its certificate. {remedy}."
        ) from None
    return packed_key, [certificate, *others] if certificate else others
