"""Which list of steps is the plan, where a reply does not declare one.

Only a list's form and its title decide, never whether it is valid. In doubt, the line that parts
two lists stands in the plan as a step that cannot be read.
"""

import re

from soundplan.pddl.plans import Step
from soundplan.prose.reading.lines import Line
from soundplan.prose.reading.lists import (
    SILENT,
    Item,
    StepList,
    is_aside,
    is_order,
    is_sequel,
    items_of,
    step_lists,
    stray_items,
    unreadable,
)
from soundplan.prose.reading.markup import Row
from soundplan.prose.reading.retractions import corrects, disowns, offers_alternative, title_of
from soundplan.prose.reading.steps.grammar import Grammar
from soundplan.prose.reading.steps.vocabulary import tokens

_PHASE = re.compile(r"\b(?:phase|part|stage) (\w)\b")
_SEQUEL = re.compile(r"\b(?:now|next|finally|lastly|after\w*+|(?:sub-?)?goal|step [0-9]++)\b")
_PART = re.compile(r"\b(?:phase|part|stage|continu\w++|remaining|then)\b")
_COMMENTARY = re.compile(
    r"\b(?:expla\w++|verif\w++|check|break ?down|why|works|notes?|reasoning)\b"
)
_ANNOUNCEMENT = re.compile(
    r"\b(?:plan|answer|solution|sequence|(?:steps|actions)(?! for)|step.by.step|summary|pddl)\b"
)
_LONGEST_TITLE = 300


def inferred_plan(rows: list[Row], grammar: Grammar) -> list[Item] | None:
    """The items of the reply's plan, or None if it lists no steps."""
    lists, after = _lists_with_steps(rows, grammar)
    if not lists:
        talk = [row for row in rows if row[0].readable]
        return [unreadable(talk[0])] if talk else None
    plan: list[Item] = []
    known: set[object] = set()
    last, title = lists[0], ""
    for found in lists:
        # A list with no title of its own stands under that of a commentary before it.
        title = _title(found) if _has_title(found) or not _COMMENTARY.search(title) else title
        if plan and _explains(found, title, plan, last, known):
            continue
        if not plan or _replaces(found, plan, last):
            is_doubtful = plan and (_is_rival(found) or _only_comments(found))
            plan, known = (
                (_doubt(found) if is_doubtful else []) + _with_strays(found, grammar),
                set(),
            )
        else:
            joint = _between(last, found) if _continues(last, found, grammar) else _doubt(found)
            plan += joint + found.items
        known.update(found.steps)
        last = found
    rest = after if last is lists[-1] else lists[lists.index(last) + 1].lead
    strays = stray_items(rest, last.last, _is_spaced(last), grammar)
    # Talk after the plan may add a step to it.
    talk = [row for row in after if row[0].kind == "plain"]
    added = [unreadable(row) for row in talk if _adds_step(row[0], known, grammar)]
    return plan + (strays or added)


def later_plan(declared: list[Item], rows: list[Row], grammar: Grammar) -> list[Item] | None:
    """The reading of a reply in which a complete and different list follows the declared plan."""
    steps = [item.mention.steps for item in declared]
    plan = None
    for found in _lists_with_steps(rows, grammar)[0]:
        own = found.steps
        is_correction = corrects(_lead_text(found)) and _is_announced(found)
        is_complete = all(own) and len(own) >= max(2, len(steps) / 2)
        if own == steps or not any(own) or _is_excerpt(found, steps):
            continue
        if is_correction and not _COMMENTARY.search(_title(found)) and not _is_rival(found):
            plan, steps = found.items, own
        elif is_complete:
            plan = _doubt(found) + found.items
    known = {*steps}
    added = [unreadable(row) for row in rows if _orders_step(row[0], known)]
    return plan or (declared + added[:1] if added else None)


def _orders_step(line: Line, known: set[tuple[Step, ...]]) -> bool:
    """Whether a line after a block is a step that the block lacks, or opens with "then" and one."""
    if line.kind != "plain" or not line.readable:
        return False
    is_order = is_sequel(line) or (line.sentence.direct and not line.sentence.titled)
    return is_order and not known.issuperset(m.steps for m in line.sentence.mentions if m.steps)


def _lists_with_steps(rows: list[Row], grammar: Grammar) -> tuple[list[StepList], list[Row]]:
    """The lists that may be plans, and the lines after them. Any other list is mere text."""
    lists, end = step_lists(rows, grammar)
    actions = grammar.verbs.actions
    acts = [any(step.name in actions for steps in f.steps for step in steps) for f in lists]
    has_steps = any(acts)
    kept: list[StepList] = []
    lead: list[Row] = []
    for found, has_action in zip(lists, acts, strict=True):
        touches = kept and not lead and all(line.kind in SILENT for line, _ in found.lead)
        is_final = not has_action and corrects(_title(found)) and _is_announced(found)
        is_part = not has_action and _PHASE.search(_title(found))
        lead += found.lead
        is_kept = has_action or is_final or is_part or touches or not has_steps
        if is_kept and not _is_disowned(found):
            found.lead, lead = lead, []
            kept.append(found)
        elif is_kept:
            lead = []
        else:
            lead += {item.start: (item.line, item.start) for item in found.items}.values()
    return kept, lead + rows[end:]


def _replaces(found: StepList, plan: list[Item], last: StepList) -> bool:
    is_announced = _is_announced(found)
    title = _title(found)
    if _counts_on(last, found) or _PHASE.search(title):
        return False
    is_longer = _is_fenced(found) and len(found.items) > len(plan)
    if is_longer and found.steps[: len(plan)] == [item.mention.steps for item in plan]:
        return True  # it gives the whole plan so far once more, and goes on
    if _PART.search(title) and not is_announced:
        return False
    if _is_fenced(found) and found.is_bare and not (_is_fenced(last) or all(last.steps)) and title:
        return True  # what went before was an outline
    starts_over = len(found.items) > 1 and found.steps[0] == plan[0].mention.steps
    return starts_over or is_announced or corrects(_lead_text(found))


def _explains(
    found: StepList, title: str, plan: list[Item], last: StepList, known: set[object]
) -> bool:
    """Whether a list only goes over steps that the plan has."""
    steps = found.steps
    if _counts_on(last, found) or not title or not known.issuperset(filter(None, steps)):
        return False
    is_part = bool(_PART.search(title))
    if len(steps) == len(plan) and steps == [item.mention.steps for item in plan]:
        return not is_part
    if found.is_bare and (len(steps) > 1 or found.first.kind == "plain"):
        return False
    is_loose = steps.count(()) * 2 >= len(steps) and not corrects(_lead_text(found))
    return bool(_COMMENTARY.search(title)) or (is_loose and not is_part)


def _only_comments(found: StepList) -> bool:
    """Whether a list is titled as a check or an explanation, and not as a plan."""
    title = _title(found)
    is_plan = corrects(title) or (_ANNOUNCEMENT.search(title) and found.is_bare)
    return bool(_COMMENTARY.search(title)) and not is_plan


def _is_disowned(found: StepList) -> bool:
    title = _title(found)
    if title.endswith("]"):  # a mark, which stands under the title
        title = title_of("\n".join(line.text for line, _ in found.lead[-4:]))
    return disowns(title)


def _is_fenced(found: StepList) -> bool:
    kinds = [line.kind for line, _ in found.lead if line.kind not in ("blank", "comment")]
    return kinds[-1:] == ["fence"]


def _is_rival(found: StepList) -> bool:
    return offers_alternative(_title(found)) and not corrects(_lead_text(found))


def _is_excerpt(found: StepList, steps: list[tuple[Step, ...]]) -> bool:
    """Whether a list comments on some of the plan's steps, or begins to copy it and stops."""
    rest = iter(steps)
    if not found.is_bare:
        return all(step in rest for step in found.steps if step)
    return found.steps == steps[: len(found.items)] and bool(_COMMENTARY.search(_title(found)))


def _continues(last: StepList, found: StepList, grammar: Grammar) -> bool:
    """Whether a list shows that it goes on from the last. Otherwise they may be two answers."""
    number, title = found.first.number, _title(found)
    if _is_rival(found) or (number or 0) > 1:
        return not _is_rival(found) and _counts_on(last, found)
    if phase := _PHASE.search(title):
        before = _PHASE.search(_title(last))
        return not before or before[1] < phase[1]
    if not title:  # a change of layout, unless the list is closed or numbers begin
        is_closed = any(line.kind in ("fence", "rule") for line, _ in found.lead)
        return not is_closed and number is None
    words = tokens(title)
    words = tuple(word for word in words[:-2] if len(word) > 1) + words[-2:]  # "a" is an article
    is_about_task = grammar.objects_in(words) or any(map(grammar.is_noun, words))
    is_aim = (
        "the" in words[1:3] and _has_title(last) and not _is_announced(last)
    )  # "Build the tower"
    return bool(
        is_about_task or is_aim or _PART.search(title) or _SEQUEL.search(title) or "for" in words
    )


def _between(last: StepList, found: StepList) -> list[Item]:
    """Where a list goes on from another, the lines between them that are items too."""
    under_remark, items = False, []
    for line, start in found.lead:
        if line.kind == "bullet" and under_remark:
            continue
        under_remark = line.labelled or (under_remark and line.kind in SILENT)
        if not is_aside(line):
            items += items_of((line, start))
    return items


def _with_strays(found: StepList, grammar: Grammar) -> list[Item]:
    if found.first.sentence.titled and found.first.kind == "plain" and _is_announced(found):
        return found.items
    before = stray_items(found.lead[::-1], found.first, _is_spaced(found), grammar)
    return before[::-1] + found.items


def _is_spaced(found: StepList) -> bool:
    """Whether each step is a paragraph of its own."""
    first, *others = found.items
    return bool(others) and others[0].start > first.start + len(first.line.text) + 1


def _adds_step(line: Line, known: set[object], grammar: Grammar) -> bool:
    if line.readable:
        return not known.issuperset(m.steps for m in line.sentence.mentions if m.steps)
    return is_sequel(line) or is_order(line, grammar)


def _counts_on(last: StepList, found: StepList) -> bool:
    before, number = last.last.number, found.first.number
    return before is not None and number is not None and number > max(before, 1)


def _doubt(found: StepList) -> list[Item]:
    """The title of a list that cannot be placed, as a step that cannot be read."""
    said = [row for row in found.lead if row[0].kind not in SILENT]
    return [unreadable(said[-1] if said else (found.items[0].line, found.items[0].start))]


def _is_announced(found: StepList) -> bool:
    return bool(_ANNOUNCEMENT.search(_title(found)))


def _title(found: StepList) -> str:
    """The words before a list's first step on its line, or else the line above it."""
    first = found.first
    if first.sentence.titled and first.kind == "plain":
        return first.text[: first.body + first.sentence.mentions[0].start][-_LONGEST_TITLE:]
    said = [line for line, _ in found.lead if line.kind not in SILENT]
    # Items that give no step may stand between a title and the first that does.
    titles = (line for line in reversed(said) if line.kind in ("plain", "heading"))
    return next(titles, said[-1]).text[-_LONGEST_TITLE:] if said else ""


def _has_title(found: StepList) -> bool:
    return any(line.kind in ("plain", "heading") for line, _ in found.lead)


def _lead_text(found: StepList) -> str:
    said = [line.text[-_LONGEST_TITLE:] for line, _ in found.lead[-8:]]
    return " ".join([*said, _title(found)])
