"""What a browser opens is opened, and what it refuses is refused with its cause."""

import base64
import gzip
import json
import ssl
from contextlib import ExitStack
from functools import partial
from itertools import count
from pathlib import Path

import certifi
import pytest
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7
from OpenSSL import SSL, crypto

from racecrawl.downloads.tls import load_roots
from tests.support.certificates import Certificate
from tests.support.pages import article, board, contest_title, picture
from tests.support.wire import answer_with_pyopenssl, answer_without_secure_renegotiation, serving

PAGE = article().replace("href", "id").encode()
OK = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nConnection: close\r\n"
SIZED = b"Content-Length: %d\r\n\r\n" % len(PAGE)
ONCE = ("-s", "RETRY_ENABLED=False")
OAKLEY_1024 = (  # RFC 2409, group 2
    "FFFFFFFFFFFFFFFFC90FDAA22168C234C4C6628B80DC1CD129024E088A67CC74020BBEA63B139B22514A08798E3404DDEF9519B3CD3A431B"
    "302B0A6DF25F14374FE1356D6D51C245E485B576625E7EC6F44C42E9A637ED6B0BFF5CB6F406B7EDEE386BFB5A899FA5AE9F24117C4B1FE6"
    "49286651ECE65381FFFFFFFFFFFFFFFF"
)


def sources(racecrawl):
    return {each["source"]: each for each in json.loads(racecrawl("status", "--json").stdout)}


def assert_verdicts(racecrawl, expected):
    """By source: None for one that was read, or words of its reason."""
    found = sources(racecrawl)
    reasons = {url: found[url]["reason"] or "" for url in expected}
    assert {url: why for url, why in reasons.items() if why and not expected[url]} == {}
    assert {url: reasons[url] for url, words in expected.items() if words and words not in reasons[url]} == {}
    assert racecrawl.notices().keys() == {url for url, words in expected.items() if not words}
    return found


@pytest.fixture
def root(racecrawl, tmp_path):
    root = Certificate()
    (tmp_path / "roots.pem").write_bytes(root.pem)
    racecrawl.env["SSL_CERT_FILE"] = str(tmp_path / "roots.pem")
    return root


def test_a_missing_intermediate_is_fetched_and_is_never_a_root(racecrawl, site, make_site, root, tmp_path):
    hosts, unnamed = (f"127.0.0.{number}" for number in count(3)), make_site("127.0.0.2")

    def serve(issuer, issuer_url=None, name=None, **options):
        host = next(hosts)
        context = Certificate(issuer, name or host, issuer_url, **options).context(tmp_path)
        return make_site(host, tls=context).add("/a.htm", PAGE)

    def publish(issuer, body=None, at=site):
        return issuer, at.add(f"/{issuer.signed.serial_number}.cer", body or issuer.der)

    def chain(length):
        issuer, url = chain(length - 1) if length > 1 else (root, None)
        return publish(Certificate(issuer, None, url))

    pem, bundled, large = (Certificate(root) for _ in range(3))
    own_host = make_site("127.0.0.1", tls=Certificate((own := chain(1))[0], "127.0.0.1", own[1]).context(tmp_path))
    named = make_site(tls=Certificate(root, "localhost").context(tmp_path))
    untrusted = "could not be traced"
    expected = {
        own_host.add("/a.htm", PAGE): None,
        own_host.add("/b.htm", article(contest_title(2))): None,
        serve(root): None,
        named.add("/a.htm", PAGE).replace("127.0.0.1", "localhost"): None,
        serve(*chain(3)): None,
        serve(*publish(pem, pem.pem)): None,
        serve(*publish(bundled, pkcs7.serialize_certificates([root.signed, bundled.signed], Encoding.DER))): None,
        serve(*chain(4)): untrusted,
        serve(*publish(Certificate())): untrusted,
        serve(*publish(Certificate(Certificate()))): untrusted,
        serve(*publish(Certificate(root), b"<html>")): untrusted,
        serve(*publish(large, large.pem + b"\n" * 70_000)): untrusted,
        serve(*publish(Certificate(root), at=unnamed)): untrusted,
        serve(Certificate(root)): untrusted,
        serve(*publish(Certificate(root, "no-authority.example"))): "is not valid",
        serve(*chain(1), days=-1): "has expired",
        serve(*chain(1), name="other.example"): "is not for 127.0.0.",
        serve(root, days=-1): "has expired",
        serve(None): "self-signed",
    }
    racecrawl.crawl(",".join(expected))
    found = assert_verdicts(racecrawl, expected)
    assert all("--insecure" in found[url]["advice"] for url, words in expected.items() if words)
    assert len(site.log) == len(set(site.log))
    assert unnamed.log == []  # a private address that no source names


@pytest.mark.filterwarnings("ignore:ssl.TLSVersion")
def test_old_tls_is_read_where_browsers_read_it_and_is_else_named(racecrawl, make_site, root, tmp_path):
    hosts, key = (f"127.0.0.{number}" for number in count(2)), rsa.generate_private_key(65537, 2048)
    group = base64.encodebytes(bytes.fromhex(f"30818702818100{OAKLEY_1024}020102")).decode()
    (tmp_path / "dh.pem").write_text(f"-----BEGIN DH PARAMETERS-----\n{group}-----END DH PARAMETERS-----\n")

    def serve(ciphers, version=ssl.TLSVersion.TLSv1_2):
        context = Certificate(root, host := next(hosts), key=key).context(tmp_path)
        context.set_ciphers(f"{ciphers}:@SECLEVEL=0")
        context.minimum_version = context.maximum_version = version
        return make_site(host, tls=context).add("/a.htm", PAGE)

    def serve_small_key(ciphers):
        certificate, context = Certificate(root, host := next(hosts), key=key), SSL.Context(SSL.TLS_METHOD)
        context.set_cipher_list(f"{ciphers}:@SECLEVEL=0".encode())
        context.set_options(SSL.OP_CIPHER_SERVER_PREFERENCE | SSL.OP_NO_TLSv1_3)
        context.use_certificate(certificate.signed)
        context.use_privatekey(key)
        context.load_tmp_dh(tmp_path / "dh.pem")
        return serve_by(partial(answer_with_pyopenssl, context), host)

    def serve_by(talk, host):
        return f"https://{servers.enter_context(serving(partial(talk, OK + SIZED + PAGE), host))}/a.htm"

    with ExitStack() as servers:
        expected = {
            serve_by(partial(answer_without_secure_renegotiation, Certificate(root, "127.0.0.1")), "127.0.0.1"): None,
            serve_small_key("DHE-RSA-AES128-GCM-SHA256:ECDHE-RSA-AES128-GCM-SHA256"): None,
            serve_small_key("DHE-RSA-AES128-GCM-SHA256"): "Diffie-Hellman",
            serve("ALL", ssl.TLSVersion.TLSv1): "old version of TLS",
            serve("DES-CBC3-SHA:NULL-SHA"): "3DES",  # few builds of OpenSSL still have the first
            make_site(next(hosts)).url("/").replace("http:", "https:"): "does not speak TLS",
        }
        racecrawl.crawl(",".join(expected), *ONCE)
    found = assert_verdicts(racecrawl, expected)
    broken = [found[url] for url, words in expected.items() if words]
    assert {(each["state"], "insecure" in each["advice"]) for each in broken} == {("tls", False)}


@pytest.mark.parametrize("own_roots", [False, True])
def test_public_roots_are_trusted_where_openssl_finds_none(monkeypatch, own_roots):
    monkeypatch.setattr(SSL.Context, "set_default_verify_paths", lambda self: None)  # as on Windows and macOS
    if not own_roots:
        monkeypatch.delenv("SSL_CERT_FILE")
    load_roots(context := SSL.Context(SSL.TLS_METHOD))
    last = Path(certifi.where()).read_bytes().rpartition(b"# Issuer")[2]
    public, store = x509.load_pem_x509_certificate(last), context.get_cert_store()
    store.set_time(public.not_valid_before_utc.replace(year=public.not_valid_before_utc.year + 1, day=1))
    with ExitStack() as stack:
        if own_roots:
            stack.enter_context(pytest.raises(crypto.X509StoreContextError))
        assert len(crypto.X509StoreContext(store, crypto.X509.from_cryptography(public)).get_verified_chain()) == 1


def test_sloppy_answers_are_read_and_cut_ones_are_not(racecrawl):
    packed, gzipped = gzip.compress(PAGE), OK + b"Content-Encoding: gzip\r\n"
    chunked, chunk = b"Transfer-Encoding: chunked\r\n\r\n", b"%x\r\n%s\r\n" % (len(PAGE), PAGE)
    whole = {
        "unpacked-length": gzipped + SIZED + packed,
        "unpacked-length-stays-open": gzipped + SIZED + packed,
        "long-length": OK + b"Content-Length: 99999\r\n\r\n" + PAGE,
        "no-number": OK + b"Content-Length: -1\r\n\r\n" + PAGE,
        "space-in-name": OK + b"X Powered By: a\r\n" + SIZED + PAGE,
        "space-after-name": OK + b"Content-Encoding : gzip\r\n\r\n" + packed,
        "odd-names": OK + "服务器: a\r\n: b\r\nno colon\r\n".encode() + SIZED + PAGE,
        "indented": OK.replace(b"\nContent", b"\n Content") + SIZED + PAGE,
        "long-header": OK + b"Content-Security-Policy: " + b"a" * 70_000 + b"\r\n" + SIZED + PAGE,
        "blank-line-first": b"\r\n" + OK + SIZED + PAGE,
        "status": OK.replace(b"HTTP/1.1 200 OK", b"http/1.1  200OK") + SIZED + PAGE,
        "identity": OK + b"Transfer-Encoding: identity\r\n" + SIZED + PAGE,
        "padded-chunk": OK + chunked + chunk.replace(b"\r\n", b"  \r\n", 1) + b"0 \r\n\r\n",
        "no-last-chunk": OK + chunked + chunk,
    }
    cut = {"cut": OK + SIZED + PAGE[:-40], "cut-gzip": gzipped + SIZED + packed[:-20]}

    def talk(reader, writer):
        name = reader.readline().split()[1].decode().strip("/")
        while reader.readline().strip():
            pass
        writer.write((whole | cut).get(name, OK + b"\r\n"))
        if name.endswith("stays-open"):
            reader.read()

    with serving(talk) as address:
        expected = {f"http://{address}/{name}": "cut short" if name in cut else None for name in whole | cut}
        racecrawl.crawl(",".join(expected), *ONCE)
    assert_verdicts(racecrawl, expected)


RESOLVER = """
from scrapy.resolver import CachingThreadedResolver
from twisted.internet.defer import succeed

class Resolver(CachingThreadedResolver):
    def getHostByName(self, name, timeout=()):
        return succeed(name if name[0].isdigit() else {real!r}.get(name, "198.18.0.7"))
"""


@pytest.mark.parametrize("fakes_every_name", [True, False])
def test_a_proxy_may_answer_for_the_dns(racecrawl, site, fakes_every_name):
    """`site` is the proxy, so every connection goes to it."""
    real = {"inner.example.org": "127.0.0.9"} | ({} if fakes_every_name else {"example.com": "127.0.0.9"})
    (racecrawl.folder / "fake_dns.py").write_text(RESOLVER.format(real=real))
    hosts = ["cdn.example.org", "inner.example.org", "198.18.0.7", "printer", "nas.lan"]
    posters = [f"http://{host}/poster.png" for host in hosts]
    for poster in posters:
        site.add(poster, picture(), content_type="image/png")
    site.add(seed := "http://school.example.org/notices/", board([(f"/{n}.htm", contest_title(n)) for n in (1, 2, 3)]))
    site.add("http://school.example.org/1.htm", article(extra="".join(f'<p><img src="{url}">' for url in posters)))
    racecrawl.crawl(seed, "-s", "TWISTED_DNS_RESOLVER=fake_dns.Resolver", env={"http_proxy": site.origin})
    assert [url for url in posters if url in site.log] == posters[:fakes_every_name]
    assert "http://school.example.org/1.htm" in site.log
