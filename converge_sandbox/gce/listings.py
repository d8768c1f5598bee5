"""Lists and aggregated lists, with their pages and filters."""

import re
from collections.abc import Callable, Mapping
from fnmatch import fnmatchcase
from typing import Any

from .bodies import Json, pruned
from .errors import invalid
from .kinds import KINDS
from .paths import REGIONS, Path
from .resources import read
from .store import Store

PAGE_TOKEN = re.compile(r"(?:[0-9a-f]{2})*")
COMPARISON = re.compile(r"""([\w.-]+)\s*(!=|=|:|\seq\s|\sne\s)\s*("[^"]*"|'[^']*'|[^\s()"']+)""")


def listing(store: Store, where: Path, query: Mapping[str, str]) -> Json:
    page, more = _page(store, where, query)
    kind = f"compute#{KINDS[where.collection].name}List"
    return {"kind": kind, "id": str(where), **pruned({"items": list(page.values())}), **more, "selfLink": where.link}


def aggregated_listing(store: Store, where: Path, query: Mapping[str, str]) -> Json:
    kind = KINDS[where.collection]
    page, more = _page(store, where, query)
    found: dict[str, Json] = {}
    for path, body in page.items():
        found.setdefault(path.scope, {where.collection: []})[where.collection].append(body)
    scopes = ["global"] * ("global" in kind.levels) + [
        f"regions/{name}" for name in REGIONS if "regions" in kind.levels
    ]
    items = {scope: _no_results(scope) for scope in scopes} | found
    return {
        "kind": f"compute#{kind.name}AggregatedList",
        "id": str(where),
        "items": items,
        **more,
        "selfLink": where.link,
    }


def _no_results(scope: str) -> Json:
    message = f"No results for the scope '{scope}'."
    return {"warning": {"code": "NO_RESULTS_ON_PAGE", "message": message, "data": [{"key": "scope", "value": scope}]}}


def _page(store: Store, where: Path, query: Mapping[str, str]) -> tuple[dict[Path, Json], Json]:
    asked, token = query.get("maxResults", "500"), query.get("pageToken", "")
    if not asked.isdecimal():
        raise invalid("maxResults", asked, "Must be a number between 0 and 500.")
    if not PAGE_TOKEN.fullmatch(token):
        raise invalid("pageToken", token, "Supplied restart token is invalid.")
    size = min(int(asked) or 500, 500, store.quirks.page_size)
    matches = _filter(query.get("filter", ""))
    page: dict[Path, Json] = {}
    for position, path in sorted((str(path).encode().hex(), path) for path in store.every(where.collection)):
        is_here = path.project == where.project and where.scope in ("aggregated", path.scope)
        if is_here and position > token and matches(body := read(store, path)):
            if len(page) == size:
                return page, {"nextPageToken": token}
            page[path], token = body, position
    return page, {}


def _filter(expression: str) -> Callable[[Json], bool]:
    """Comparisons joined by OR and AND (or by nothing). As in Google's filters, OR binds tighter."""
    refusal = invalid("filter", expression, "Invalid list filter expression.")
    if not re.fullmatch(r"(?:[\s()]|AND|OR)*", COMPARISON.sub("", expression)):
        raise refusal
    groups: list[list[Callable[[Json], bool]]] = []
    end = 0
    for match in COMPARISON.finditer(expression):
        if not groups or "OR" not in expression[end : match.start()]:
            groups.append([])
        try:
            groups[-1].append(_comparison(match[1], match[2].strip(), match[3].strip("\"'")))
        except re.error:
            raise refusal from None
        end = match.end()
    return lambda body: all(any(holds(body) for holds in group) for group in groups)


def _comparison(field: str, operator: str, wanted: str) -> Callable[[Json], bool]:
    pattern = re.compile(wanted) if operator in ("eq", "ne") else None

    def holds(body: Json) -> bool:
        value: Any = body
        for key in field.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        text = str(value).lower() if isinstance(value, bool) else str(value)
        is_match = value is not None and bool(pattern.fullmatch(text) if pattern else fnmatchcase(text, wanted))
        return is_match != (operator in ("!=", "ne"))

    return holds
