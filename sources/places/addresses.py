"""Which network addresses a source may reach."""

import ipaddress
import socket
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address

from django.conf import settings
from django.http.request import validate_host

from sources.errors import NotAllowed, Unreachable

Address = IPv4Address | IPv6Address

_NAT64 = ipaddress.ip_network("64:ff9b::/96")
# Clouds answer their own machines here, and Python counts some of these addresses as global.
_PLATFORM_NETWORKS = [ipaddress.ip_network(network) for network in ("192.0.0.0/24", "168.63.129.16/32")]


class Guard:
    """Serves one sync. Its first connection is to the source itself.

    If that is public, so must all later ones be: a site on the internet cannot lead to the private hosts that
    the operator has opened for other sources.
    """

    def __init__(self) -> None:
        self._is_inside: bool | None = None

    def addresses_of(self, host: str) -> list[str]:
        """Connect to one of these, never to the name, which could resolve to something else by then."""
        addresses = resolve(host)
        private = [address for address in addresses if not is_public(address)]
        if private and self._is_inside is False:
            raise NotAllowed(f"{host} has a private address, to which a public source may not lead.")
        if not all(_is_opened(host, address) for address in private):
            raise NotAllowed(
                f"{host} has a private or link-local address. The operator can allow it in "
                "RAG_SOURCE_PRIVATE_HOSTS."
            )
        if self._is_inside is None:
            self._is_inside = bool(private)
        return [str(address) for address in addresses]


def resolve(host: str) -> list[Address]:
    try:
        answers = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        raise Unreachable(f"The name {host} cannot be found. Check its spelling.") from error
    return list(dict.fromkeys(ipaddress.ip_address(answer[4][0]) for answer in answers))


def is_public(address: Address) -> bool:
    address = _unwrapped(address)
    is_special = address.is_multicast or address.is_reserved or getattr(address, "is_site_local", False)
    return address.is_global and not is_special and not any(address in net for net in _PLATFORM_NETWORKS)


def _unwrapped(address: Address) -> Address:
    """Some IPv6 addresses stand for an IPv4 one."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


def _is_opened(host: str, address: Address) -> bool:
    for entry in settings.SOURCE_PRIVATE_HOSTS:
        with suppress(ValueError):
            if _unwrapped(address) in ipaddress.ip_network(entry, strict=False):
                return True
    return validate_host(host.lower().rstrip("."), settings.SOURCE_PRIVATE_HOSTS)
