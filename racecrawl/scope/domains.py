"""The domain under which a site's hosts lie."""

from functools import lru_cache

from tldextract import TLDExtract

_split_domain = TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)


@lru_cache(maxsize=4096)
def domain_of(host: str) -> str:
    return _split_domain(host).top_domain_under_public_suffix or host
