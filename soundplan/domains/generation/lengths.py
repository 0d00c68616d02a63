"""Problems of a wanted optimal length, from a stream of problems of any length."""

from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import replace

from soundplan.domains.generation.drafts import Draft, Sieve
from soundplan.domains.survey import Effort, shortest_plan
from soundplan.pddl.plans import Step
from soundplan.pddl.task import Task
from soundplan.semantics.compiled import compile_task
from soundplan.semantics.constancy import tallies_of
from soundplan.verifier import State, restart

_PATIENCE = 200  # draws that are all too short, after which a length counts as out of reach
_MOST_GIVE_UPS = 3  # in a row
_MOST_SPARE = 200  # problems of one length that wait to be taken


class LengthPools:
    """Sorts drafts by their optimal length, up to `longest`.

    A length that does not come up in `wait` draws is cut from a longer problem: what is left of a
    shortest plan after its first steps is a shortest plan from where they lead.
    """

    def __init__(
        self, drafts: Iterator[Draft], longest: int, wait: int, sieve: Sieve, effort: Effort
    ) -> None:
        self._drafts, self._longest, self._wait = drafts, longest, wait
        self._sieve, self._effort = sieve, effort
        self._pools: dict[int, deque[Draft]] = {}
        self._drawn = self._give_ups = 0
        self._last = Counter[int]()  # for each length, the number of the last draw that had it

    def of_length(self, length: int | None) -> Iterator[Draft]:
        assert length is not None
        served = 0  # the number of draws when a problem was last given
        while True:
            longer = min((n for n, pool in self._pools.items() if n > length and pool), default=0)
            rare = self._drawn - self._last[length] >= self._wait
            if self._pools.get(length):
                served = self._drawn
                yield self._pools[length].popleft()
            elif longer and rare:
                if cut := self._cut(longer, length):
                    served = self._drawn
                    yield cut
            elif self._drawn - served > _PATIENCE or not self._draw(length):
                if not longer:
                    return
                self._last[length] = -self._wait  # nothing more will come, so cut what is left

    def _cut(self, longer: int, length: int) -> Draft | None:
        task, plan, *_ = self._pools[longer].popleft()
        assert plan is not None
        rest = _after(task, plan[:-length])
        return Draft(rest, plan[-length:], True) if self._sieve.admits(rest) else None

    def _draw(self, wanted: int) -> bool:
        """Measures one more draft, unless there is no hope that it is long enough."""
        latest = max((last for n, last in self._last.items() if n >= wanted), default=0)
        if self._give_ups >= _MOST_GIVE_UPS or self._drawn - max(latest, 0) > _PATIENCE:
            return False
        if (draft := next(self._drafts, None)) is None:
            return False
        self._drawn += 1
        measured = self._measured(draft)
        self._give_ups = 0 if measured else self._give_ups + 1
        if measured and measured.plan:
            self._last[length := len(measured.plan)] = self._drawn
            self._pools.setdefault(length, deque(maxlen=_MOST_SPARE)).append(measured)
        return True

    def _measured(self, draft: Draft) -> Draft | None:
        """The draft with a shortest plan or, if that would be too long, an end of it that is.

        Working back from the end keeps the search shallow, however large the problem.
        """
        assert draft.plan is not None
        kept = self._longest * 3 // 2 + 1
        while True:
            whole = kept >= len(draft.plan)
            task = draft.task if whole else _after(draft.task, draft.plan[:-kept])
            plan = shortest_plan(task, self._effort).plan
            if plan is None:
                return None
            if whole or len(plan) > self._longest:
                return Draft(task, plan, True)
            kept += max(2 * (self._longest + 1 - len(plan)), kept // 4)


def _after(task: Task, steps: tuple[Step, ...]) -> Task:
    """The task from where `steps` lead, with what they cost forgotten."""
    compiled = compile_task(replace(task))  # a copy, so that a waiting draft keeps no compiled task
    world = compiled.start()
    for step in steps:
        world.apply(compiled.operators[step].change(world))
    tallies = tallies_of(task)
    first = {fluent: value for fluent, value in compiled.initial.values if fluent[0] in tallies}
    return restart(task, State(frozenset(world.facts), frozenset((world.values | first).items())))
