"""Which URLs are no pages, and which lead to a login page."""

import re

from racecrawl.scope.urls import host_of, split, suffix_of

DOCUMENT_SUFFIXES = [".pdf", ".docx", ".doc", ".wps"]
_LOGIN = re.compile(
    r"(?<![a-z])(?:(?:user|cas|sso)?log[io]n|sign_?-?in|cas|sso|auth(?:server)?|oauth2?|passport)(?![a-z-])"
)
DEFAULT_DROPPED_SUFFIXES = frozenset(
    f".{suffix}"
    for group in (
        "zip rar 7z gz tgz tar bz2 xz iso img cab",
        "xls xlsx xlsm et csv doc docx wps rtf odt ods ppt pptx pps dps pdf ofd caj",
        "exe msi dmg pkg apk ipa deb rpm jar dll bin dat swf torrent",
        "mp3 wav wma aac flac m4a ogg mp4 m4v avi mov mkv wmv flv rm rmvb mpg mpeg webm 3gp",
        "jpg jpeg jfif png gif webp avif bmp ico svg tif tiff psd ai cdr dwg eps",
        "css js woff woff2 ttf otf eot",
    )
    for suffix in group.split()
)
_TYPES = {
    ".mp4": re.compile(r"video/"),
    ".mp3": re.compile(r"audio/"),
    ".zip": re.compile(r"application/(?:x-)?zip(?:-compressed)?$"),
    ".rar": re.compile(r"application/(?:x-|vnd\.)?rar"),
    ".7z": re.compile(r"application/x-7z"),
    ".tar": re.compile(r"application/x-(?:tar|bzip2|xz)$"),
    ".iso": re.compile(r"application/x-iso9660"),
    ".apk": re.compile(r"application/vnd\.android\.package"),
}


def suffix_of_type(media_type: str) -> str | None:
    """The suffix that stands for a kind of bulky file. None for all else, since servers mislabel pages and notices."""
    return next((suffix for suffix, pattern in _TYPES.items() if pattern.match(media_type)), None)


def is_wechat(url: str | None) -> bool:
    return host_of(url or "") == "mp.weixin.qq.com"


def is_login(url: str) -> bool:
    """By its path, or the first label of its host."""
    _, host, _, path, _ = split(url)
    label = host.partition(".")[0]
    return bool(_LOGIN.search(path.lower()) or (host.count(".") > 1 and _LOGIN.fullmatch(label)))


def drop_reason(url: str, suffixes: frozenset[str]) -> str | None:
    """Only the scheme and the path's suffix count, never a substring."""
    scheme, _, _, path, _ = split(url)
    if scheme not in ("http", "https"):
        return "scheme"
    if path.lower() == "/robots.txt":
        return "robots.txt"
    return "suffix" if suffix_of(url) in suffixes else None
