"""Servers that the standard library will not be: one that sends any bytes, and one with an old TLS stack."""

import hashlib
import hmac
import os
import socketserver
import threading
from contextlib import contextmanager, suppress

from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, x25519
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from OpenSSL import SSL

_TLS_12 = b"\3\3"
_CHANGE_CIPHER, _HANDSHAKE, _DATA = b"\x14", b"\x16", b"\x17"


@contextmanager
def serving(talk, host="127.0.0.1"):
    """Calls `talk(reader, writer)` for each connection. Gives host:port."""

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            talk(self.rfile, self.wfile)

    with socketserver.ThreadingTCPServer((host, 0), Handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"{host}:{server.server_address[1]}"
        finally:
            server.shutdown()


def answer_with_pyopenssl(context, answer, reader, writer):
    connection = SSL.Connection(context, writer.fileno())
    connection.set_accept_state()
    with suppress(SSL.Error):
        connection.recv(4096)
        connection.sendall(answer)


def _sized(data, width):
    return len(data).to_bytes(width) + data


def _prf(secret, seed, length):
    result, chain = b"", seed
    while len(result) < length:
        chain = hmac.digest(secret, chain, "sha256")
        result += hmac.digest(secret, chain + seed, "sha256")
    return result[:length]


def answer_without_secure_renegotiation(certificate, answer, reader, writer):
    """TLS 1.2 (ECDHE-ECDSA-AES128-GCM-SHA256) with no extension: OpenSSL cannot leave out that of RFC 5746."""

    def read():
        return reader.read(int.from_bytes(reader.read(5)[3:]))

    def write(kind, data):
        writer.write(kind + _TLS_12 + _sized(data, 2))

    hello, ours, key = read(), os.urandom(32), x25519.X25519PrivateKey.generate()
    theirs, share = hello[6:38], b"\3\0\x1d" + _sized(key.public_key().public_bytes_raw(), 1)
    signature = certificate.key.sign(theirs + ours + share, ec.ECDSA(hashes.SHA256()))
    messages = {
        2: _TLS_12 + ours + b"\0\xc0\x2b\0",
        11: _sized(_sized(certificate.der, 3), 3),
        12: share + b"\4\3" + _sized(signature, 2),
        14: b"",
    }
    write(_HANDSHAKE, flight := b"".join(bytes([kind]) + _sized(body, 3) for kind, body in messages.items()))
    exchange, _ = read(), read()
    shared = key.exchange(x25519.X25519PublicKey.from_public_bytes(exchange[5:]))
    master = _prf(shared, b"master secret" + theirs + ours, 48)
    keys = _prf(master, b"key expansion" + ours + theirs, 40)

    def unseal(number, kind):
        record = read()
        header = number.to_bytes(8) + kind + _TLS_12 + (len(record) - 24).to_bytes(2)
        return AESGCM(keys[:16]).decrypt(keys[32:36] + record[:8], record[8:], header)

    def seal(number, kind, data):
        nonce = number.to_bytes(8)
        header = nonce + kind + _TLS_12 + len(data).to_bytes(2)
        write(kind, nonce + AESGCM(keys[16:32]).encrypt(keys[36:] + nonce, data, header))

    digest = hashlib.sha256(hello + flight + exchange + unseal(0, _HANDSHAKE)).digest()
    write(_CHANGE_CIPHER, b"\1")
    seal(0, _HANDSHAKE, b"\x14" + _sized(_prf(master, b"server finished" + digest, 12), 3))
    unseal(1, _DATA)
    seal(1, _DATA, answer)
