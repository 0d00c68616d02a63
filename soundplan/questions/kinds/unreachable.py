"""The question `unreachable`: name the facts that can never hold."""

from collections.abc import Iterator, Sequence
from itertools import product
from math import prod
from random import Random

from soundplan.pddl import Task
from soundplan.pddl.formulas import Atom, Fact
from soundplan.pddl.task import memoised
from soundplan.prose.reading.items import Literal
from soundplan.questions.answers.facts import FactQuiz, changing
from soundplan.questions.askable import Unaskable
from soundplan.questions.looks import MET, START, Looks
from soundplan.questions.searches import Effort, may_hold, plan_of, size_of, with_goal
from soundplan.questions.walks import atom as atom_from
from soundplan.questions.walks import net_change, random_walk, states_along
from soundplan.verifier import initial_state, state_space

_MOST_FACTS = 20_000
_WALKS, _WALK = 10, 60  # which find most facts that can hold, far sooner than a search for each
_STARTS = 16
_LONGEST_STRAY = 12  # steps


class UnreachableQuestion(FactQuiz):
    kind = "unreachable"
    asks = "can never be true, whichever steps are taken from the initial state"

    @classmethod
    def starts(cls, task: Task, rng: Random) -> Iterator[tuple[Literal, ...]]:
        """In many problems every fact can hold, so the start is mostly damaged a little.

        It loses a fact or two, or two facts swap an object, after which each is named as often.
        """
        start = initial_state(task)
        for number in range(_STARTS):
            _, state = random_walk(task, start, rng.randint(0, _LONGEST_STRAY), rng)
            facts = sorted(state.facts)
            # A new fact, such as a road, would lack the number that goes with it.
            lost, new = _swap(facts, rng) if number % 2 and not start.values else ([], [])
            lost = lost or rng.sample(facts, min(rng.randint(number > 0, 2), len(facts)))
            yield net_change(start, state._replace(facts=state.facts.difference(lost).union(new)))

    @classmethod
    def suspects(cls, task: Task, effort: Effort) -> tuple[list[Atom], list[Atom]]:
        effort.spend(_WALKS * _WALK * size_of(task) // 4)
        seen, start = _seen(task), {*task.problem.facts}
        atoms = [atom_from(fact) for fact in _facts(task, changing(task)) if fact not in start]
        return [a for a in atoms if a.fact not in seen], [a for a in atoms if a.fact in seen]

    def seems_so(self, atoms: Sequence[Atom], looks: Looks) -> list[Atom]:
        """Those whose first object the start names less often than it does on average."""
        counts = [sum(looks.mentions(name, START, MET) for name in a.terms[:1]) for a in atoms]
        return [a for a, n in zip(atoms, counts, strict=True) if n * len(counts) < sum(counts)]

    @classmethod
    def candidates(cls, task: Task, predicates: tuple[str, ...]) -> list[Atom]:
        """Those that need no search come first."""
        facts = [fact for fact in _facts(task, predicates) if fact not in _seen(task)]
        return [*map(atom_from, sorted(facts, key=lambda fact: may_hold(task, fact)))]

    @classmethod
    def refutation(cls, task: Task, atom: Atom, effort: Effort | None = None) -> str | None:
        seen, never = _seen(task), _never(task)
        is_open = atom.predicate in task.domain.derived or may_hold(task, atom.fact)
        if is_open and atom.fact not in seen and atom not in never:
            plan = plan_of(with_goal(task, atom), like=task, patient=not effort, effort=effort)
            if plan is None:
                never.add(atom)
            else:
                seen.update([atom.fact], *(state.facts for state in states_along(task, plan)))
        return "can be true" if atom.fact in seen else None


def _swap(facts: list[Fact], rng: Random) -> tuple[list[Fact], list[Fact]]:
    """Two facts of one predicate, and those that they become when they swap their last objects."""
    long = [fact for fact in facts if len(fact) > 2]
    for one in rng.sample(long, min(len(long), 1)):
        others = [f for f in long if f[0] == one[0] and f[-1] not in one and one[-1] not in f]
        for other in rng.sample(others, min(len(others), 1)):
            return [one, other], [(*one[:-1], other[-1]), (*other[:-1], one[-1])]
    return [], []


def _facts(task: Task, predicates: tuple[str, ...]) -> Iterator[Fact]:
    for name, parameters in task.domain.predicates:
        if name in predicates:
            members = [task.members(types) for _, types in parameters]
            if prod(map(len, members)) > _MOST_FACTS:
                raise Unaskable(f"a predicate has more than {_MOST_FACTS:,} facts")
            yield from ((name, *objects) for objects in product(*members))


@memoised
def _never(task: Task) -> set[Atom]:
    """The facts that a search has proved so far to be out of reach."""
    return set()


@memoised
def _seen(task: Task) -> set[Fact]:
    """The facts that are known so far to be able to hold."""
    space, rng, seen = state_space(task, tallies=False), Random(0), set(task.problem.facts)
    for _ in range(_WALKS):
        node = space.initial
        for _ in range(_WALK):
            if not (successors := space.successors(node)):
                break
            _, node = rng.choice(successors)
            seen |= space.state(node).facts
    return seen
