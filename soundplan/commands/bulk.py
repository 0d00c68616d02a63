"""What `grade` does with --store or --scheduler. Plain grading does not pay to import it."""

from collections.abc import Generator, Iterable
from contextlib import nullcontext

from soundplan.commands.terminal import ServiceFailure, say
from soundplan.evaluation.bulk import Grader, Item
from soundplan.evaluation.cluster import ClusterError
from soundplan.evaluation.grading.judging import Grade
from soundplan.evaluation.store.intake import intake
from soundplan.pddl.errors import Diagnostic
from soundplan.wording import counted, printable


def graded(
    items: Iterable[Item], grader: Grader, store: str | None, scheduler: str | None
) -> Generator[tuple[Item, Grade | Diagnostic], None, None]:
    unanswered = 0
    with nullcontext() if store is None else intake(store) as answers:
        try:
            for item, grade, entry in grader.grade(items, scheduler):
                if answers and entry:
                    answers.add(entry)
                unanswered += isinstance(grade, Grade) and not entry
                yield item, grade
        except ClusterError as error:
            raise ServiceFailure(printable(str(error))) from None
    if answers:
        summary = (
            f"{store}: {counted(answers.added, 'answer')} added, {answers.known:,} there already"
        )
        say(summary + f", {unanswered:,} left out as null" * bool(unanswered), err=True)
