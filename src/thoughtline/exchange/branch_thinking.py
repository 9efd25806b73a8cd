"""The entities-and-relations form that Branch Thinking exports. It holds branches and thoughts, and little else."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, get_args

from pydantic import ValidationError

from thoughtline.errors import InputError, short_repr
from thoughtline.exchange.archive import Archive
from thoughtline.graph import events as ev
from thoughtline.graph.model import (
    DEFAULT_CONFIDENCE,
    DEFAULT_KIND,
    MAIN,
    Branch,
    BranchState,
    Session,
    Thought,
    iso_time,
    now,
    thought_id,
)
from thoughtline.scales import mean

_PREFIX = "BRN_"
_THOUGHT = re.compile(r"THOUGHT\[([^|\n]{0,64})\|([^|\n]{0,40})\|(.{0,100}?)\|conf:([^\]\n]{0,30})\]: ?(.*)", re.DOTALL)
_KEY_POINTS = re.compile(r"KEYPOINTS\[[^\]]{0,64}\]: ?(.*)", re.DOTALL)


def write_entities(
    session: Session, branches: Sequence[Branch], thoughts: Sequence[Thought], priorities: Mapping[str, float]
) -> dict[str, Any]:
    by_branch = defaultdict(list)
    for thought in thoughts:
        by_branch[thought.branch].append(thought)
    entities = [
        _entity(branch.name, "BRANCH", list(_observations(branch, by_branch[branch.name], priorities[branch.name])))
        for branch in branches
    ]
    state = [
        f"Active branch: {session.active_branch or 'none'}",
        f"Total branches: {len(branches)}",
        f"Export timestamp: {iso_time(now())}",
        *([f"Goal: {session.goal}"] if session.goal else []),
    ]
    return {"entities": [*entities, _entity("SESSION_STATE", "SESSION", state)], "relations": []}


def _entity(name: str, kind: str, observations: list[str]) -> dict[str, Any]:
    return {"name": _PREFIX + name, "entityType": kind, "observations": observations}


def _observations(branch: Branch, thoughts: Sequence[Thought], priority: float) -> Iterator[str]:
    confidences = [DEFAULT_CONFIDENCE if thought.confidence is None else thought.confidence for thought in thoughts]
    yield f"Branch state: {branch.state}"
    yield f"Priority: {priority:.2g}"
    yield f"Confidence: {mean(confidences, 0.5):.2g}"
    yield f"Parent branch: {branch.parent or 'none'}"
    for thought, confidence in zip(thoughts, confidences, strict=True):
        header = f"{thought.id}|{iso_time(thought.created_at)}|{thought.kind or DEFAULT_KIND}|conf:{confidence:g}"
        yield f"THOUGHT[{header}]: {thought.text}"
        if thought.key_points:
            yield f"KEYPOINTS[{thought.id}]: {'; '.join(thought.key_points)}"


@dataclass
class _Entity:
    place: str
    name: str
    facts: dict[str, str] = field(default_factory=dict)
    thoughts: list[dict[str, Any]] = field(default_factory=list)


def read_entities(entities: object) -> Archive:
    if not isinstance(entities, list):
        raise InputError(f"entities is {short_repr(entities)}. Send the list that export returned.")
    read = [(_read_entity(entity, f"entities[{at}]"), entity.get("entityType")) for at, entity in enumerate(entities)]
    branches = {entity.name: entity for entity, kind in read if kind == "BRANCH"}
    if not branches or len(branches) < sum(kind == "BRANCH" for _, kind in read):
        raise InputError('entities needs one entity of entityType "BRANCH" for each branch. Send what export returned.')
    state = next((entity.facts for entity, kind in read if kind == "SESSION"), {})
    if (total := state.get("Total branches", "")).isdecimal() and int(total[:9]) > len(branches):
        raise InputError(f"entities has {len(branches)} of {total[:9]} branches. Send the whole export.")
    try:
        events = list(_events(branches, state))
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"entities has the {first['loc'][0]} {short_repr(first['input'])}: {first['msg']}.") from error
    positions = range(1, sum(len(entity.thoughts) for entity in branches.values()) + 1)
    opened = min((event.at for event in events), default=now())
    return Archive(tool="branch", at=opened, events=events, unchecked=list(positions))


def _read_entity(entity: object, place: str) -> _Entity:
    match entity:
        case {"name": str(name), "observations": list(observations)} if all(type(item) is str for item in observations):
            found = _Entity(place, name.removeprefix(_PREFIX))
        case _:
            raise InputError(f"{place} is {short_repr(entity)}. It needs a name, and observations that are all text.")
    for at, observation in enumerate(observations):
        if observation.startswith("THOUGHT["):
            found.thoughts.append(_read_thought(observation, f"{place}.observations[{at}]") | {"branch": found.name})
        elif (points := _KEY_POINTS.fullmatch(observation)) and found.thoughts:
            found.thoughts[-1]["key_points"] = tuple(filter(str.strip, points[1].split("; ")))
        else:
            label, _, value = observation.partition(": ")
            found.facts[label] = value
    return found


def _read_thought(observation: str, place: str) -> dict[str, Any]:
    problem = InputError(f"{place} is {short_repr(observation)}. It should read THOUGHT[id|time|type|conf:0.5]: text.")
    if not (parts := _THOUGHT.fullmatch(observation)) or not parts[5].strip():
        raise problem
    try:
        moment, confidence = datetime.fromisoformat(parts[2]), float(parts[4])
        at = round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000)
    except (ValueError, OverflowError) as error:
        raise problem from error
    return {"id": parts[1], "at": at, "kind": parts[3] or None, "confidence": confidence, "text": parts[5]}


def _events(branches: dict[str, _Entity], state: Mapping[str, str]) -> Iterator[ev.Event]:
    opened, ids = {MAIN}, set()
    latest: dict[str, str] = {}

    def open_with_ancestors(name: str) -> Iterator[ev.Event]:
        lineage: dict[str, str | None] = {}
        while name in branches and name not in opened and name not in lineage:
            lineage[name] = parent = branches[name].facts.get("Parent branch", "")
            name = parent
        for child, given in reversed(lineage.items()):
            known = given if given in opened and given != "none" else None
            yield ev.BranchOpened(name=child, parent=known, forks_from=latest.get(known or ""))
            opened.add(child)

    if goal := state.get("Goal"):
        yield ev.GoalSet(goal=goal)
    thoughts = [thought for entity in branches.values() for thought in entity.thoughts]
    for position, fields in enumerate(sorted(thoughts, key=lambda thought: thought["at"]), 1):
        yield from open_with_ancestors(fields["branch"])
        # The original gives every thought with the same text the same id.
        if fields["id"] in ids or not re.fullmatch("[0-9a-f]{16}", fields["id"]):
            fields["id"] = thought_id(position, fields["text"])
        ids.add(fields["id"])
        latest[fields["branch"]] = fields["id"]
        yield ev.ThoughtRecorded(tool="branch", number=position, **fields)
    for name, entity in branches.items():
        yield from open_with_ancestors(name)
        given: Any = entity.facts.get("Branch state")
        if given != "active" and given in get_args(BranchState):
            yield ev.BranchStateSet(name=name, state=given)
    if (active := state.get("Active branch", "")) in opened:
        yield ev.BranchFocused(name=active)
