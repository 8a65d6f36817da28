"""Certificates, and authorities to vouch for them."""

import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec


def self_signed(folder):
    """A server context for `make_site(tls=...)`."""
    key, name, now = (
        ec.generate_private_key(ec.SECP256R1()),
        x509.Name.from_rfc4514_string("CN=test"),
        datetime.now(UTC),
    )
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    pem = serialization.Encoding.PEM
    path = folder / "server.pem"
    path.write_bytes(
        builder.sign(key, hashes.SHA256()).public_bytes(pem)
        + key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    return context


class Certificate:
    """An authority's, or with `host` a server's. `issuer_url` is where it says that its issuer is published."""

    def __init__(self, issuer=None, host=None, issuer_url=None, days=1, key=None):
        self.key, now = key or ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
        serial = x509.random_serial_number()
        self.name = x509.Name.from_rfc4514_string(f"CN={serial}")
        issuer = issuer or self
        builder = x509.CertificateBuilder(
            issuer.name, self.name, self.key.public_key(), serial, now - timedelta(9), now + timedelta(days)
        ).add_extension(x509.BasicConstraints(not host, None), True)
        if host:
            name = x509.IPAddress(ip_address(host)) if host[0].isdigit() else x509.DNSName(host)
            builder = builder.add_extension(x509.SubjectAlternativeName([name]), False)
        if issuer_url:
            access = x509.AccessDescription(
                x509.AuthorityInformationAccessOID.CA_ISSUERS, x509.UniformResourceIdentifier(issuer_url)
            )
            builder = builder.add_extension(x509.AuthorityInformationAccess([access]), False)
        self.signed = builder.sign(issuer.key, hashes.SHA256())
        self.der, self.pem = map(self.signed.public_bytes, (serialization.Encoding.DER, serialization.Encoding.PEM))

    def context(self, folder):
        """For `make_site(tls=...)`. It sends this certificate alone."""
        path = folder / f"{self.signed.serial_number}.pem"
        pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
        path.write_bytes(self.pem + self.key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain))
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(path)
        return context
