"""The file that a URL has in a mirror: in ours, and in those of wget and Heritrix."""

import hashlib
import re
import unicodedata
from urllib.parse import quote, quote_from_bytes, unquote, unquote_to_bytes

from racecrawl.scope.urls import identity, split

_MAX_STEM = 40  # letters, of up to 4 bytes each
_MAX_PATH = 200  # Windows allows 260 letters, with the folder's own path
_RESERVED = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)")
_SUFFIX = re.compile(r"(?<=.)\.[A-Za-z0-9]{1,5}$")
_SCRIPT = rb"\.(?:php\d?|aspx?|ashx|jspx?|do|action|cgi|cfm|[sjp]html?|psp)"
_ADDED_HTML = re.compile(rb"(.*(?:\?.*|" + _SCRIPT + rb"))\.html", re.S | re.I)
_WINDOWS_QUERY = re.compile(rb"@(?=[^@]*=)|(?<=\.php|\.asp|\.jsp|\.htm|aspx|html)@")


def mirror_name(url: str) -> str:
    """A relative path that is safe on Linux, macOS and Windows, and that no other page has.

    It depends on the URL alone, so runs and shards agree. Only a name that had to change gets `~` and a hash.
    Files have a dot or an `@`, and folders below the host have neither, so the two never clash.
    """
    key = identity(url)
    address, _, query = key.partition("?")
    host, *folders, name = address.split("/") if "/" in address else (address, "")
    host = _segment(host.replace(":", "+"), r"[^\w.+-]")
    suffix = match[0].lower() if (match := _SUFFIX.search(name)) else ".html"
    if query:
        name = _segment(f"{name}@{query}", r"[^\w.,=&@-]", suffix, is_clear="@" not in name)
    elif name:
        name = _segment(name, r"[^\w.,=-]", suffix, is_clear="." in name and name != "index.html")
    path = "/".join([host, *(_segment(each, r"[^\w,=-]") for each in folders), name or "index.html"])
    return path if len(path) <= _MAX_PATH else f"{host}/~long/{_hash(key)}{suffix}"


def _segment(raw: str, forbidden: str, suffix: str = "", *, is_clear: bool = True) -> str:
    safe = re.sub(forbidden, "_", unicodedata.normalize("NFKC", unquote(raw)).casefold()).strip(".")
    if _RESERVED.match(safe):
        safe = f"_{safe}"
    if is_clear and 0 < len(safe.encode()) <= 4 * _MAX_STEM and quote(safe, safe=",=&@+") == raw:
        return safe
    return f"{safe.removesuffix(suffix)[:_MAX_STEM]}~{_hash(raw)}{suffix}"


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


def guess_url(base: str, name: bytes) -> str:
    """The likeliest URL of a file that another program saved under the relative path `name`."""
    folder, slash, file = name.rpartition(b"/")
    if b"?" not in file:
        file = _WINDOWS_QUERY.sub(b"?", file, count=1)
    if added := _ADDED_HTML.fullmatch(file):
        file = added[1]
    file, mark, query = file.partition(b"?")
    path = quote_from_bytes(folder + slash + (b"" if file == b"index.html" else file), safe="/%!$&'()*+,;=:@")
    return base + path + mark.decode() + quote_from_bytes(query.replace(b"%2F", b"/"), safe="/%!$&()*+,;=:@?")


def alias_of(base: str, name: bytes) -> bytes:
    """That file, in the form that `aliases` gives."""
    _, host, port, path, _ = split(base)
    return unquote_to_bytes(f"{host}{port}{path}".encode() + name)


def aliases(url: str) -> list[bytes]:
    """Every name that wget or Heritrix may have given to the URL, the likeliest first."""
    _, host, port, path, query = split(url)
    folder, _, name = path.rpartition("/")
    name = name or "index.html"
    names = [f"{name}?{query}", f"{name}@{query}"] if query else [name]
    names += [f"{each}.html" for each in names]
    if query:
        stem, dot, suffix = name.rpartition(".") if "." in name else (name, "", "")
        names += [f"{stem}{query}{dot}{suffix}", f"{name}{query}"]
    sites = dict.fromkeys([host + port, host + port.replace(":", "/"), host])  # Heritrix may drop the port
    return [unquote_to_bytes(f"{site}{folder}/{each}") for site in sites for each in names]
