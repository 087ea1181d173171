import asyncio
import datetime
import io
import socket
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pikepdf
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives import serialization as stored
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.serialization import pkcs12
from pyhanko.pdf_utils.generic import pdf_string
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from support import FIVE, program, sized

import lcreport
from lcreport.outputs.signing import PASSWORD_VARIABLE

PASSWORD = "correct horse"
NOW = datetime.datetime.now(datetime.UTC)
DAY = datetime.timedelta(1)


def identity(folder, name, issuer=None, *, key=None, until=NOW + DAY):
    """Write NAME.crt, NAME.pem and NAME.p12. One without an issuer can issue."""
    key = key or ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name.from_rfc4514_string(f"CN={name}")
    revocations = x509.DistributionPoint(
        [x509.UniformResourceIdentifier("http://127.0.0.1:1/crl")], None, None, None
    )
    certificate = (
        x509.CertificateBuilder(
            issuer.subject if issuer else subject, subject, key.public_key(), x509.random_serial_number()
        )
        .not_valid_before(NOW - 9 * DAY)
        .not_valid_after(until)
        .add_extension(x509.BasicConstraints(ca=issuer is None, path_length=None), critical=True)
        .add_extension(x509.CRLDistributionPoints([revocations]), critical=False)
        .sign(issuer.key if issuer else key, hashes.SHA256())
    )
    public = certificate.public_bytes(stored.Encoding.PEM)
    private = key.private_bytes(stored.Encoding.PEM, stored.PrivateFormat.PKCS8, stored.NoEncryption())
    locked = stored.BestAvailableEncryption(PASSWORD.encode())
    folder.mkdir(exist_ok=True)
    (folder / f"{name}.crt").write_bytes(public)
    (folder / f"{name}.pem").write_bytes(private + public)
    (folder / f"{name}.p12").write_bytes(
        pkcs12.serialize_key_and_certificates(b"", key, certificate, None, locked)
    )
    return SimpleNamespace(key=key, subject=subject)


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keys")
    company = identity(folder, "company")
    identity(folder, "team", company, key=rsa.generate_private_key(65537, 2048))
    identity(folder, "colleague", company)
    identity(folder, "expired", company, until=NOW - DAY)
    identity(folder / "namesake", "team")
    lcreport.build(sized(name="Ridge"), sign=folder / "team.pem").write(folder / "signed.pdf")
    lcreport.build(sized(name="Ridge")).write(folder / "unsigned.pdf")
    return folder


@pytest.mark.parametrize("trusted", ["team.crt", "company.crt"])
def test_the_signers_or_the_issuers_certificate_verifies(cli, keys, trusted):
    result = cli("verify", keys / "signed.pdf", "--trust", keys / trusted)
    assert (result.code, result.err, "ok           the pages, against" in result.out) == (0, "", True)
    assert "“Common Name: team” signed this very file" in result.out.splitlines()[-1]


@pytest.mark.parametrize("trusted", ["colleague.crt", "namesake/team.crt"])
def test_another_certificate_fails(cli, keys, trusted):
    result = cli("verify", keys / "signed.pdf", "--trust", keys / trusted)
    assert (result.code, result.err, "DIFFERS      the signature" in result.out) == (1, "", True)


def test_an_unsigned_report_fails_where_a_signature_is_asked_for(cli, keys):
    cli("build", keys / "signed.pdf", "-o", "r.json")
    for path in (keys / "unsigned.pdf", "r.json"):
        result = cli("verify", path, "--trust", keys / "team.crt")
        assert (result.code, "The file is not signed." in result.out) == (1, True)


def test_without_a_certificate_the_signer_is_not_vouched_for(cli, keys):
    result = cli("verify", keys / "signed.pdf")
    assert (result.code, "who made the report" in result.out.partition("Not established")[2]) == (0, True)


def saved_again(data):
    written = io.BytesIO()
    pikepdf.open(io.BytesIO(data)).save(written)
    return written.getvalue()


def in_the_padding(data):
    return data.replace(b"0" * 20 + b">", b"0" * 19 + b"1>", 1)


def with_an_update(data):
    writer, written = IncrementalPdfFileWriter(io.BytesIO(data)), io.BytesIO()
    writer.root["/Lang"] = pdf_string("fr")
    writer.update_root()
    writer.write(written)
    return written.getvalue()


@pytest.mark.parametrize(
    "change",
    [
        saved_again,
        in_the_padding,
        with_an_update,
        lambda data: data + b"\n",
        lambda data: data.replace(b"-1.7", b"-1.6", 1),
    ],
)
def test_any_change_after_signing_fails(cli, keys, change):
    Path("changed.pdf").write_bytes(change((keys / "signed.pdf").read_bytes()))
    for trust in ([], ["--trust", keys / "team.crt"]):
        result = cli("verify", "changed.pdf", *trust)
        assert (result.code, "DIFFERS      the signature" in result.out) == (1, True)


def test_a_certificate_that_had_expired_vouches_for_nothing(cli, keys):
    lcreport.build(sized(), sign=keys / "expired.pem").write("r.pdf")
    assert cli("verify", "r.pdf", "--trust", keys / "company.crt").code == 1


def test_the_password_comes_from_the_environment_and_no_request_is_made(cli, keys, monkeypatch):
    requests = []
    monkeypatch.setattr(socket.socket, "connect", lambda *address: requests.append(address))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *address, **_: requests.append(address))
    monkeypatch.setenv(PASSWORD_VARIABLE, PASSWORD)
    assert cli("build", FIVE, "--sign", keys / "team.p12", "-o", "r.pdf", "-o", "r.json").code == 0
    assert cli("verify", "r.pdf", "--trust", keys / "company.crt").code == 0
    assert requests == []
    assert not [secret for secret in (PASSWORD, "team.p12") if secret in Path("r.json").read_text()]


@pytest.mark.parametrize(("key", "password"), [("team.p12", "wrong one"), ("team.p12", ""), ("team.crt", "")])
def test_a_key_that_cannot_be_opened_leaves_no_unsigned_pdf(cli, keys, monkeypatch, key, password):
    monkeypatch.setenv(PASSWORD_VARIABLE, password)
    result = cli("build", FIVE, "--sign", keys / key, "-o", "r.pdf")
    assert (result.code, PASSWORD_VARIABLE in result.err, "wrong one" in result.err) == (2, True, False)
    assert not Path("r.pdf").exists()


def test_a_file_that_is_no_certificate_is_refused(cli, keys):
    result = cli("verify", keys / "signed.pdf", "--trust", FIVE)
    assert (result.code, "holds no certificate" in result.err) == (2, True)


def test_signing_works_inside_an_event_loop_as_in_a_notebook(keys, tmp_path):
    async def cell():
        lcreport.build(sized(), sign=keys / "team.pem").write(tmp_path / "r.pdf")

    asyncio.run(cell())
    assert b"/ETSI.CAdES.detached" in (tmp_path / "r.pdf").read_bytes().replace(b"#2E", b".")


@pytest.mark.parametrize("profile", ["3a", "ua1"])
def test_a_signed_pdf_is_still_archival_and_accessible(keys, profile):
    command = [program("verapdf"), "-f", profile, "--format", "text", "-v", keys / "signed.pdf"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (result.returncode, "PASS" in result.stdout) == (0, True), result.stdout


def test_a_key_without_a_pdf_to_sign_is_not_passed_over_in_silence(cli, keys):
    with pytest.warns(UserWarning, match="Only a PDF can be signed"):
        lcreport.build(sized(), sign=keys / "team.pem").write("r.html")
