"""Changes a resource's tags in several calls, so that a failure between them loses no tag."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from .._engine.activity import Activity
from .._engine.errors import ConvergeError
from .._engine.marks import is_mark
from .._engine.plan import Plan
from .._engine.values import as_json
from .tags import MAX_TAGS, RESERVED, tag_changes


@dataclass(frozen=True)
class TagWriter:
    activity: Activity
    add: Callable[[dict[str, str]], object]
    remove: Callable[[list[str]], object]
    tags_a_call: int = MAX_TAGS

    def write(self, plan: Plan) -> None:
        """Adds before it removes, as far as the limit leaves room. The marks are added first and removed last."""
        old = plan.before.get("tags") or {}
        to_set, to_remove = tag_changes(plan)
        to_remove.sort(key=is_mark)
        excess = max(0, sum(not key.startswith(RESERVED) for key in old | to_set) - MAX_TAGS)
        if in_the_way := {key: old[key] for key in to_remove[:excess]}:
            self._exchange(in_the_way, to_set, [key for key in to_set if key not in old])
        else:
            self._add(to_set)
        self._remove(to_remove[excess:])

    def _exchange(self, in_the_way: dict[str, str], to_set: dict[str, str], new_keys: list[str]) -> None:
        activity = self.activity
        with activity.deadline.overtime(has_begun=lambda: activity.wrote):
            try:
                self._remove(list(in_the_way))
                self._add(to_set)
            except ConvergeError as failure:
                if activity.wrote:
                    failure.add_note(self._put_back(in_the_way, new_keys))
                raise

    def _put_back(self, removed: dict[str, str], new_keys: list[str]) -> str:
        try:
            self._remove(new_keys)
            self._add(removed)
        except ConvergeError as error:
            return f"Putting back the tags that made room failed ({error}) They were {as_json(removed)}."
        return "The tags that were removed to make room were put back."

    def _add(self, tags: dict[str, str]) -> None:
        for keys in self._in_calls(sorted(tags, key=lambda key: not is_mark(key))):
            self.add({key: tags[key] for key in keys})

    def _remove(self, keys: list[str]) -> None:
        for part in self._in_calls(keys):
            self.remove(part)

    def _in_calls(self, keys: list[str]) -> list[list[str]]:
        return [keys[start : start + self.tags_a_call] for start in range(0, len(keys), self.tags_a_call)]
