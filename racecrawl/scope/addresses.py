"""Which IP addresses a crawled link must not reach."""

from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

_CARRY_IPV4 = (ip_network("64:ff9b::/96"), ip_network("::/96"), ip_network("::ffff:0:0/96"))
# Proxies such as Clash answer every name from this range, and look the name up themselves when we connect.
_FAKE_IPS = ip_network("198.18.0.0/15")
_LOCAL_DOMAINS = ("localhost", "local", "localdomain", "lan", "home", "corp", "internal", "intranet", "arpa")


def is_fake_ip(text: str | None) -> bool:
    try:
        return ip_address(text or "") in _FAKE_IPS
    except ValueError:
        return False


def is_public_name(host: str) -> bool:
    """False for an address in any spelling, and for a name that only a local network can have."""
    rest, _, top = host.rstrip(".").rpartition(".")
    return bool(rest) and top[:1].isalpha() and top not in _LOCAL_DOMAINS


def is_this_machine(host: str) -> bool:
    """Whether the name or address leads each machine to itself."""
    try:
        address = ip_address(host.strip("[]"))
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified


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
