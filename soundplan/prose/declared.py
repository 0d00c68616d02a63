"""Plans that a reply declares, which are read by syntax alone."""

from itertools import pairwise

from soundplan.prose.lines import Line
from soundplan.prose.lists import SILENT, Item, items_of, unreadable
from soundplan.prose.markup import Row


def declared_items(rows: list[Row]) -> list[Item]:
    """Each line is steps, a comment or blank. Any other is a step that cannot be read."""
    said = [row for row in rows if not _is_silent(row[0])]
    items: list[Item] = []
    number = 0
    for row, (below, _) in pairwise([*said, (Line("blank"), 0)]):
        line = row[0]
        if _is_title_of(line, below):
            continue
        in_order = line.number is None or line.number >= number
        is_step = line.sentence.direct and not line.sentence.withdraws and in_order
        items += items_of(row) if is_step else [unreadable(row)]
        number = line.number if line.number is not None and line.number > 1 else 0
    return items


def only_steps(rows: list[Row]) -> list[Item] | None:
    """The plan of a reply that is nothing but steps, bare or in one fence; else None."""
    last, parted = None, False
    for line, _ in rows:
        if _is_silent(line) and not line.text.startswith("##"):
            parted |= last is not None and line.kind == "fence"
            continue
        if parted or not line.readable or not line.sentence.direct or line.sentence.titled:
            return None
        if line.sentence.withdraws or (last and line.indent > last.indent + 1):
            return None
        if last and (line.kind != last.kind or (line.number or 0) < (last.number or 0)):
            return None
        last = line
    return declared_items(rows) if last else None


def is_annotated(rows: list[Row]) -> bool:
    """Whether a block is all steps, but for notes under numbered ones and withdrawn ones."""
    entry = None
    for line, _ in rows:
        is_under = entry is not None and (line.indent > entry.indent + 1 or line.kind == "bullet")
        if _is_silent(line) or is_under or line.sentence.withdraws:
            continue
        if not (line.readable and line.sentence.direct):
            return False
        entry = line if line.number is not None else None
    return True


def _is_silent(line: Line) -> bool:
    """A line that opens with "#" is a comment, unless it is a step in a heading."""
    return line.kind in SILENT or (line.kind == "heading" and not line.sentence.mentions)


def _is_title_of(line: Line, below: Line) -> bool:
    """Whether a line says in English what the line that is indented under it says in PDDL."""
    mentions, under = line.sentence.mentions, below.sentence.mentions
    if len(mentions) != 1 or len(under) != 1 or not under[0].steps:
        return False
    is_pddl = [each.text[each.body :].lstrip("`").startswith("(") for each in (line, below)]
    is_under = below.indent > line.indent and line.kind != "plain"
    return is_under and is_pddl == [False, True] and mentions[0].restates(under[0])
