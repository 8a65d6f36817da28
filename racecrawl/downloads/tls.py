"""Whom we trust, and the check of a server's certificate."""

import os
import ssl
import sys
from contextlib import suppress
from ipaddress import ip_address

import certifi
from OpenSSL import SSL, crypto
from scrapy.crawler import Crawler
from service_identity import CertificateError, VerificationError
from service_identity.cryptography import verify_certificate_hostname, verify_certificate_ip_address
from twisted.internet.interfaces import IOpenSSLClientConnectionCreator
from twisted.protocols.tls import TLSMemoryBIOProtocol
from twisted.python.failure import Failure
from twisted.web.iweb import IPolicyForHTTPS
from zope.interface import implementer

from racecrawl.crawl.component import Component
from racecrawl.crawl.failures import CertificateRefused
from racecrawl.crawl.internals import tls_context
from racecrawl.reasons import Reason

_CODES = SSL.X509VerificationCodes
_NO_ISSUER = (_CODES.ERR_UNABLE_TO_GET_ISSUER_CERT, _CODES.ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY)
_FAULTS = {
    _CODES.ERR_CERT_HAS_EXPIRED: Reason("certificate/expired"),
    _CODES.ERR_CERT_NOT_YET_VALID: Reason("certificate/early"),
    _CODES.ERR_DEPTH_ZERO_SELF_SIGNED_CERT: Reason("certificate/self-signed"),
    **dict.fromkeys((_CODES.ERR_SELF_SIGNED_CERT_IN_CHAIN, *_NO_ISSUER), Reason("certificate/issuer")),
}


def load_roots(context: SSL.Context) -> None:
    """The system's and Mozilla's, since OpenSSL finds none on Windows and macOS. SSL_CERT_FILE replaces both."""
    context.set_default_verify_paths()
    if os.environ.get("SSL_CERT_FILE"):
        return
    context.load_verify_locations(certifi.where())
    if sys.platform == "win32":  # where an office keeps its own authority
        for der in ssl.create_default_context().get_ca_certs(binary_form=True):
            with suppress(crypto.Error):
                _store(context).add_cert(crypto.load_certificate(crypto.FILETYPE_ASN1, der))


@implementer(IPolicyForHTTPS)
class TlsPolicy(Component):
    """All connections share a context, where Scrapy would load the roots again for each."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._contexts: dict[bool, SSL.Context] = {}
        self._intermediates: list[crypto.X509] = []
        self.without_dhe: set[str] = set()  # hosts whose Diffie-Hellman key is too small

    def creatorForNetloc(self, hostname: bytes, port: int) -> "_Connector":
        host = hostname.decode("ascii")
        return _Connector(host.strip("[]").rstrip("."), self._context(host in self.without_dhe))

    def complete(self, orphan: crypto.X509, issuers: list[crypto.X509]) -> bool:
        """Keeps `issuers` for later handshakes only if they lead from `orphan` to a root that was trusted before."""
        try:
            chain = crypto.X509StoreContext(_store(self._context(False)), orphan, issuers).get_verified_chain()
        except crypto.X509StoreContextError as error:
            if error.errors[0] in _NO_ISSUER:
                return False
            raise _refusal(error.errors[0], orphan) from None
        for intermediate in chain[1:-1]:
            self._intermediates.append(intermediate)
            for context in self._contexts.values():
                _store(context).add_cert(intermediate)
        return True

    def _context(self, without_dhe: bool) -> SSL.Context:
        if without_dhe not in self._contexts:
            context = self._contexts[without_dhe] = tls_context(self.crawler)
            if without_dhe:
                ciphers = self.crawler.settings["DOWNLOADER_CLIENT_TLS_CIPHERS"] or "DEFAULT"
                context.set_cipher_list(f"{ciphers}:!kDHE".encode())
            load_roots(context)
            for intermediate in self._intermediates:
                _store(context).add_cert(intermediate)
        return self._contexts[without_dhe]


@implementer(IOpenSSLClientConnectionCreator)
class _Connector:
    """Twisted's own does not say why it refuses a certificate, and accepts one that names no host."""

    def __init__(self, host: str, context: SSL.Context) -> None:
        self._host, self._context = host, context
        self._is_address = False
        with suppress(ValueError):
            self._is_address = bool(ip_address(host))

    def clientConnectionForTLS(self, protocol: TLSMemoryBIOProtocol) -> SSL.Connection:
        connection = SSL.Connection(self._context)
        connection.set_app_data(protocol)
        if not self._is_address:
            connection.set_tlsext_host_name(self._host.encode())
        connection.set_verify(SSL.VERIFY_PEER, self._verify)
        return connection

    def _verify(self, connection: SSL.Connection, certificate: crypto.X509, code: int, depth: int, ok: int) -> bool:
        if ok and (depth or self._is_named_in(certificate)):
            return True
        refusal = CertificateRefused(Reason("certificate/host", host=self._host)) if ok else _refusal(code, certificate)
        connection.get_app_data().failVerification(Failure(refusal))  # type: ignore[no-untyped-call]
        return False

    def _is_named_in(self, certificate: crypto.X509) -> bool:
        verify = verify_certificate_ip_address if self._is_address else verify_certificate_hostname
        try:
            verify(certificate.to_cryptography(), self._host)
        except (CertificateError, VerificationError, ValueError):
            return False
        return True


def _refusal(code: int, certificate: crypto.X509) -> CertificateRefused:
    refusal = CertificateRefused(_FAULTS.get(code) or Reason("certificate/invalid", number=code))
    refusal.orphan = certificate if code in _NO_ISSUER else None
    return refusal


def _store(context: SSL.Context) -> crypto.X509Store:
    store = context.get_cert_store()
    assert store
    return store
