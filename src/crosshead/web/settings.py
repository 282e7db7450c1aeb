"""Where the server listens, whom it lets in, and how much it takes on."""

import ipaddress
from dataclasses import dataclass, field

from crosshead.errors import CrossheadError

MEGABYTE = 1_000_000


def address_of(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    """The address that `host` spells, or None if it is a name."""
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def is_loopback(host: str) -> bool:
    address = address_of(host)
    return host.lower() == "localhost" if address is None else address.is_loopback


@dataclass(frozen=True, slots=True)
class Settings:
    host: str = "127.0.0.1"
    port: int = 8000
    token: str | None = field(default=None, repr=False)
    allowed_hosts: tuple[str, ...] = ()  # names that clients use, besides localhost and `host`
    max_bytes: int = 64 * MEGABYTE  # of one request's body
    max_queue: int = 256  # requests waiting or running
    stall_seconds: float = 30  # that an upload may stand still

    def __post_init__(self) -> None:
        if self.token and not all("!" <= character <= "~" for character in self.token):
            raise CrossheadError("the token may hold only ASCII letters, digits and punctuation")
        if not self.token and not is_loopback(self.host):
            raise CrossheadError(
                f"other machines could reach {self.host or 'every address'}, so it needs a token: "
                "set CROSSHEAD_TOKEN or pass --token"
            )
