"""The question `landmark`: name the facts that every plan makes true on its way to the goal."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

from soundplan.pddl import Task
from soundplan.pddl.formulas import And, Atom, Equal, Fact, Not, Or
from soundplan.pddl.task import Action, memoised
from soundplan.pddl.trees import conjuncts
from soundplan.prose.reading.items import Literal
from soundplan.questions.answers.facts import FactQuiz
from soundplan.questions.askable import Unaskable
from soundplan.questions.given import Steps
from soundplan.questions.looks import MET, START, UNMET, Looks
from soundplan.questions.searches import Effort, needed_plan, plan_of, require_small
from soundplan.questions.walks import atom as atom_from
from soundplan.questions.walks import other_start, states_along
from soundplan.semantics.compiled import compile_task
from soundplan.semantics.unknowns import may_be_unknown
from soundplan.verifier import validate

_STARTS = 8


class LandmarkQuestion(FactQuiz):
    kind = "landmark"
    asks = "every plan for this problem makes true sooner or later"

    @classmethod
    def starts(cls, task: Task, rng: Random) -> Iterator[tuple[Literal, ...]]:
        """From where a part of the work is done, fewer of the likely facts are needed."""
        plan = needed_plan(task)
        return (other_start(task, plan, rng) for _ in range(_STARTS))

    @classmethod
    def suspects(cls, task: Task, effort: Effort) -> tuple[list[Atom], list[Atom]]:
        if not (plan := plan_of(task, effort=effort)):
            raise Unaskable("it needs a plan of one step or more")
        made, goals = _made_true(task, plan), conjuncts(task.problem.goal)
        facts = sorted(require_small(task).numbers.keys() - task.problem.facts)
        atoms = [atom for atom in map(atom_from, facts) if atom not in goals]
        return [a for a in atoms if a.fact in made], [a for a in atoms if a.fact not in made]

    def seems_so(self, atoms: Sequence[Atom], looks: Looks) -> list[Atom]:
        """Those whose objects the problem names more often than it does on average."""
        counts = [sum(looks.mentions(name, START, MET, UNMET) for name in a.terms) for a in atoms]
        return [a for a, n in zip(atoms, counts, strict=True) if n * len(counts) > sum(counts)]

    @classmethod
    def candidates(cls, task: Task, predicates: tuple[str, ...]) -> list[Atom]:
        return [atom_from(fact) for fact in sorted(_suspects(task)) if fact[0] in predicates]

    @classmethod
    def refutation(cls, task: Task, atom: Atom, effort: Effort | None = None) -> str | None:
        compiled = compile_task(task)
        if compiled.holds(atom, compiled.start()):
            return "is true in the initial state"
        if atom in conjuncts(task.problem.goal):
            return "is one of the goal's facts"
        suspects, proven = _suspects(task), _proven(task)
        if atom not in proven and (atom.fact in suspects or atom.predicate in task.domain.derived):
            plan = plan_of(_avoiding(task, atom), like=task, patient=not effort, effort=effort)
            if plan is None:
                proven.add(atom)
            elif may_be_unknown(task.domain, atom) and not validate(task, plan):
                raise Unaskable("the answer rests on a number that has no value")
            else:
                suspects &= _made_true(task, plan)
        return None if atom in proven else "is never true in some plan"


@memoised
def _suspects(task: Task) -> set[Fact]:
    """The facts that each plan found so far makes true. A landmark is among them."""
    return _made_true(task, needed_plan(task, patient=True))


@memoised
def _proven(task: Task) -> set[Atom]:
    """The landmarks that are known so far."""
    return set()


def _made_true(task: Task, plan: Steps) -> set[Fact]:
    start, *states = states_along(task, plan)
    return {fact for state in states for fact in state.facts - start.facts}


def _avoiding(task: Task, atom: Atom) -> Task:
    """The task whose plans are those of `task` in which `atom` never holds."""

    def guarded(action: Action) -> Action:
        # The inequalities are implied, but grounding uses them, and so most proofs need no search.
        # With :vars they could rule out one of two bindings, and so allow an ambiguous step.
        inequalities = [
            Or(tuple(Not(Equal(*pair)) for pair in zip(effect.terms, atom.terms, strict=True)))
            for effect in (() if action.locals else conjuncts(action.effect))
            if isinstance(effect, Atom) and effect.predicate == atom.predicate
        ]
        return replace(action, precondition=And((action.precondition, Not(atom), *inequalities)))

    domain = replace(task.domain, actions=tuple(map(guarded, task.domain.actions)))
    problem = replace(task.problem, goal=And((task.problem.goal, Not(atom))))
    # Only read leniently does the negation of a derived fact also hold where the fact is unknown.
    return Task(domain, problem, lenient=task.lenient or may_be_unknown(task.domain, atom))
