"""Reserved addresses, and the IPs that they and forwarding rules hold."""

from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from .bodies import Json
from .errors import require
from .paths import Path
from .store import Store, serial

Ip = IPv4Address | IPv6Address

EXTERNAL_IPV4 = ip_network("198.18.0.0/15")
EXTERNAL_IPV6 = ip_network("2001:db8::/32")
INTERNAL_IPV6 = ip_network("fd20::/20")


def parse_ip(text: str) -> Ip | None:
    try:
        return ip_address(text.removesuffix("/96") if ":" in text else text)
    except ValueError:
        return None


def spell(ip: Ip, owner: Path, prefix: str = "") -> str:
    """Regional IPv6 is written with all eight groups, and global IPv6 compressed."""
    if ip.version == 4 or not owner.region:
        return str(ip)
    return ":".join(f"{int(group, 16):x}" for group in ip.exploded.split(":")) + prefix


def allocate(store: Store, version: str | None, subnetwork: str | None) -> Ip:
    """A free IP, external unless from `subnetwork`. One that was just released is not handed out again."""
    if version == "IPV6":
        return (INTERNAL_IPV6 if subnetwork else EXTERNAL_IPV6)[serial() << 64]
    block = ip_network(store[Path.of(subnetwork)]["ipCidrRange"]) if subnetwork else EXTERNAL_IPV4
    taken = {address["address"] for address in store.every("addresses").values()}
    taken |= {rule.get("IPAddress") for rule in store.every("forwardingRules").values()}
    usable, start = block.num_addresses - 4, serial()  # Google keeps the first two and the last two.
    candidates = (block[2 + (start + step) % usable] for step in range(usable))
    free = next((ip for ip in candidates if str(ip) not in taken), None)
    require(free, "subnetwork", subnetwork, "The IP space of the subnetwork is exhausted.")
    assert free
    return free


def require_within(store: Store, ip: Ip, subnetwork: str, field: str) -> None:
    is_within = ip.version == 6 or ip in ip_network(store[Path.of(subnetwork)]["ipCidrRange"])
    require(is_within, field, ip, "Requested internal IP is outside the subnetwork CIDR range.")


def reservation(store: Store, owner: Path, ip: Ip) -> Path | None:
    """The address that reserves `ip` in the project and scope of `owner`."""
    text = spell(ip, owner)
    addresses = store.every("addresses").items()
    return next((path for path, address in addresses if address["address"] == text and path[:2] == owner[:2]), None)


def users(store: Store, path: Path) -> list[Path]:
    """Routers hold an address by link, and forwarding rules by its IP."""
    ip = store[path]["address"]
    rules = store.every("forwardingRules").items()
    holders = [other for other, rule in rules if rule.get("IPAddress") in (ip, f"{ip}/96") and other[:2] == path[:2]]
    return store.referrers(path) + holders


def create(store: Store, path: Path, address: Json) -> Json:
    is_internal = address["addressType"] == "INTERNAL"
    if is_internal and path.region:
        default = Path(path.project, path.scope, "subnetworks", "default").link
        subnetwork = store.resolve(path, "subnetwork", address.get("subnetwork", default), "subnetworks", shared=True)
        address = {"purpose": "GCE_ENDPOINT"} | address | {"subnetwork": subnetwork.link}
    require(path.region or address["networkTier"] == "PREMIUM", "networkTier", "STANDARD", "Global means PREMIUM.")
    subnetwork_link = address.get("subnetwork") if is_internal else None
    # Google picks external IPs itself. Here a caller may choose, to set a scene with known IPs.
    chosen = address.get("address")
    ip = parse_ip(chosen) if chosen else allocate(store, address.get("ipVersion"), subnetwork_link)
    require(ip, "address", chosen, "Must be a valid IP address.")
    assert ip
    require(not reservation(store, path, ip), "address", ip, "Specified IP address is already reserved.")
    if subnetwork_link:
        require_within(store, ip, subnetwork_link, "address")
    prefix = {"prefixLength": 96} if ip.version == 6 and path.region else {}
    return address | prefix | {"address": spell(ip, path)}


def view(store: Store, path: Path, address: Json) -> Json:
    links = [user.link for user in users(store, path)]
    return address | {"status": "IN_USE" if links else "RESERVED", "users": links}
