"""Which IP addresses a crawled link must not reach."""

from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

_CARRY_IPV4 = (ip_network("64:ff9b::/96"), ip_network("::/96"), ip_network("::ffff:0:0/96"))


def is_private_address(text: str) -> bool:
    """True for all that the public internet does not route, and for what is no address at all."""
    try:
        address = ip_address(text)
    except ValueError:
        return True
    if isinstance(address, IPv6Address):
        if any(address in network for network in _CARRY_IPV4):
            address = IPv4Address(int(address) & 0xFFFFFFFF)
        elif address.sixtofour:
            address = address.sixtofour
        elif address.is_site_local:
            return True
    return not address.is_global or address.is_multicast
