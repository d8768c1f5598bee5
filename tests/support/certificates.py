"""Keys and certificates in PEM, made for the tests."""

from datetime import UTC, datetime

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

KEY, OTHER_KEY, AUTHORITY_KEY = (ec.derive_private_key(7**90 + number, ec.SECP256R1()) for number in range(3))


def key_pem(key=KEY, form=PrivateFormat.PKCS8, encryption=None):
    return key.private_bytes(Encoding.PEM, form, encryption or NoEncryption()).decode()


def key_lines(key=KEY):
    """Those that are long enough to tell. The first is mostly the same for all keys of one type."""
    return [line for line in key_pem(key).splitlines()[1:-1] if len(line) > 16]


def _issued(key, subject, alternatives, start, end):
    issuer = x509.Name.from_rfc4514_string("CN=Test Authority")
    builder = x509.CertificateBuilder(issuer, subject, key.public_key(), 1, start, end)
    if alternatives:
        builder = builder.add_extension(x509.SubjectAlternativeName(alternatives), critical=False)
    return builder.sign(AUTHORITY_KEY, hashes.SHA256()).public_bytes(Encoding.PEM).decode()


def certificate_pem(*names, subject="Shop", key=KEY, since=2020, until=2090):
    start, end = datetime(since, 1, 1, tzinfo=UTC), datetime(until, 1, 1, tzinfo=UTC)
    return _issued(key, x509.Name.from_rfc4514_string(f"CN={subject}"), list(map(x509.DNSName, names)), start, end)


def reissued(chain):
    """A key and a certificate with the subject, alternative names and dates of the chain's first."""
    leaf = x509.load_pem_x509_certificates(chain.encode())[0]
    names = list(leaf.extensions.get_extension_for_class(x509.SubjectAlternativeName).value)
    return key_pem() + _issued(KEY, leaf.subject, names, leaf.not_valid_before_utc, leaf.not_valid_after_utc)


LEAF = certificate_pem("shop.example.com", "www.example.com")
AUTHORITY = certificate_pem(subject="Test Authority", key=AUTHORITY_KEY)
CHAIN = key_pem() + LEAF + AUTHORITY
RENEWED_CHAIN = key_pem(OTHER_KEY) + certificate_pem("shop.example.com", "www.example.com", key=OTHER_KEY, until=2091)
