"""A frontend's ACLs."""

from ipaddress import ip_network

from . import errors, frontends
from .exchange import Exchange
from .fields import Fields, Json
from .quirks import Quirks
from .records import Acl, Frontend

HTTP_FILTERS = ("acl_http_filter_none", "path_begin", "path_end", "regex", "http_header_match")
REDIRECT_CODES = (301, 302, 303, 307, 308)
MAX_SUBNETS = 60
EVERYONE = "0.0.0.0/0"


def view(exchange: Exchange, acl: Acl, instances: bool = False) -> Json:
    return exchange.show(acl) | {"frontend": frontends.view(exchange, acl.parent, instances)}


def create(exchange: Exchange) -> Json:
    frontend = exchange.find(Frontend)
    exchange.require_ready(frontend.parent)
    exchange.require_room("acls", _acls_of_lb(frontend), exchange.quirks.max_acls)
    acl = exchange.add(Acl(_rule(exchange, exchange.body, frontend, frontend.all(Acl)), frontend))
    exchange.reconfigure(frontend.parent)
    return view(exchange, acl)


def list_all(exchange: Exchange) -> Json:
    return exchange.page("acls", exchange.find(Frontend).all(Acl), lambda acl: view(exchange, acl))


def get(exchange: Exchange) -> Json:
    return view(exchange, exchange.find(Acl))


def update(exchange: Exchange) -> Json:
    acl = exchange.find(Acl)
    frontend = acl.parent
    exchange.require_ready(frontend.parent)
    others = [other for other in frontend.all(Acl) if other is not acl]
    exchange.update(acl, _rule(exchange, exchange.body, frontend, others, acl.fields["match"]))
    exchange.reconfigure(frontend.parent)
    return view(exchange, acl, instances=True)


def delete(exchange: Exchange) -> None:
    acl = exchange.find(Acl)
    exchange.require_ready(acl.parent.parent)
    exchange.account.remove(acl)
    exchange.reconfigure(acl.parent.parent)


def set_all(exchange: Exchange) -> Json:
    frontend, bodies = exchange.find(Frontend), exchange.body.each("acls")
    exchange.require_ready(frontend.parent)
    elsewhere = [acl for acl in _acls_of_lb(frontend) if acl.parent is not frontend]
    rules: list[Acl] = []
    try:
        for body in bodies:
            exchange.require_room("acls", elsewhere + rules, exchange.quirks.max_acls)
            rules.append(Acl(_rule(exchange, body, frontend, rules), frontend))
    except errors.ApiError:
        if not exchange.quirks.set_acls_atomic:
            _replace(exchange, frontend, rules)
        raise
    _replace(exchange, frontend, rules)
    return {"acls": [view(exchange, acl) for acl in rules], "total_count": len(rules)}


def _replace(exchange: Exchange, frontend: Frontend, rules: list[Acl]) -> None:
    for position, old in enumerate(list(frontend.all(Acl))):
        exchange.account.remove(old)
        if exchange.quirks.set_acls_keeps_ids and position < len(rules):
            rules[position].id = old.id
    for acl in rules:
        exchange.add(acl)
    exchange.reconfigure(frontend.parent)


def _acls_of_lb(frontend: Frontend) -> list[Acl]:
    return [acl for sibling in frontend.parent.all(Frontend) for acl in sibling.all(Acl)]


def _rule(exchange: Exchange, body: Fields, frontend: Frontend, others: list[Acl], earlier: Json | None = None) -> Json:
    quirks = exchange.quirks
    match = body.nested("match") if "match" in body else Fields({}) if quirks.null_match_filled else None
    rule = {
        "name": body.text("name"),
        "index": body.number("index"),
        "description": body.text("description", ""),
        "action": _action(body.nested("action"), quirks),
        "match": match and _match(match, quirks, earlier),
    }
    if frontends.filters_on_http(rule):
        body.require("match.http_filter", frontends.speaks_http(exchange, frontend.fields), "needs an HTTP backend")
    if quirks.equal_indexes_refused:
        body.require("index", all(other.fields["index"] != rule["index"] for other in others), "is already used")
    return rule


def _action(body: Fields, quirks: Quirks) -> Json:
    kind = body.choice("type", ("allow", "deny", "redirect"))
    body.require("redirect", ("redirect" in body) == (kind == "redirect"), "goes with the type redirect, and no other")
    if kind != "redirect":
        return {"type": kind, "redirect": None}
    redirect = body.nested("redirect")
    code = redirect.number("code", 302 if quirks.default_redirect_code_shown else None)
    redirect.require("code", code in (None, *REDIRECT_CODES), f"must be one of {REDIRECT_CODES}")
    where = {"type": redirect.choice("type", ("location", "scheme")), "target": redirect.text("target")}
    return {"type": kind, "redirect": where | {"code": code}}


def _match(body: Fields, quirks: Quirks, earlier: Json | None) -> Json:
    subnets = [_subnet(body, text, quirks) for text in body.texts("ip_subnet")]
    body.require("ip_subnet", len(subnets) <= MAX_SUBNETS, f"must have at most {MAX_SUBNETS} items")
    if quirks.subnets_reordered:
        subnets.reverse()
    if not subnets and quirks.null_subnets != "empty":
        subnets = earlier["ip_subnet"] if earlier and quirks.null_subnets == "kept" else [EVERYONE]
    http_filter = body.choice("http_filter", HTTP_FILTERS, HTTP_FILTERS[0])
    option = body.text("http_filter_option", None)
    body.require("http_filter_option", option or http_filter != "http_header_match", "must name the header")
    return {
        "ip_subnet": subnets,
        "ips_edge_services": body.flag("ips_edge_services"),
        "http_filter": http_filter,
        "http_filter_value": body.texts("http_filter_value"),
        "http_filter_option": option,
        "invert": body.flag("invert"),
    }


def _subnet(body: Fields, text: str, quirks: Quirks) -> str:
    try:
        network = ip_network(text, strict=False)
    except ValueError:
        raise errors.invalid(f"{body.path}ip_subnet", "must be IP addresses or CIDR blocks", "format") from None
    if network.version == 4:
        return text.removesuffix("/32")
    return text.removesuffix("/128") if quirks.ipv6_host_prefix_dropped else text
