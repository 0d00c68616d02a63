"""Two tasks under a matching, and the witnesses that they differ."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from random import Random
from typing import NamedTuple

from soundplan.authoring.comparing.inputs import NAMES
from soundplan.authoring.comparing.names import Matching, Translation, padded
from soundplan.authoring.comparing.result import Comparison
from soundplan.pddl.errors import LimitError
from soundplan.pddl.numbers import Number
from soundplan.pddl.plans import Step
from soundplan.pddl.task import Task
from soundplan.planner.resources import GaveUp, Resources
from soundplan.semantics.compiled import compile_task
from soundplan.semantics.flaws import Rounded, show_number
from soundplan.semantics.world import EffectError, World
from soundplan.verifier import Verdict, validate
from soundplan.wording import counted

Steps = tuple[Step, ...]
_MOST_REPLAYED = 100_000  # steps, to shorten one witness
_DRAWS = 200  # for each action


class _Fate(NamedTuple):
    """What the verifier makes of some steps in one task."""

    taken: int
    solved: bool
    cost: Number | None


class Pair:
    """Steps are in the reference's names."""

    def __init__(self, reference: Task, task: Task, matching: Matching) -> None:
        self.tasks, self.matching = (reference, task), matching
        whole = padded(matching, reference, task)
        self.forth = Translation(whole).__getitem__
        self.back = Translation(whole.inverse()).__getitem__
        self.priced = any(one.problem.metric for one in self.tasks)

    def witness(self, steps: Sequence[Step], resources: Resources) -> Steps | None:
        """`steps` as far as the tasks first differ, without any that both refuse; or None."""
        compiled = [compile_task(task) for task in self.tasks]
        worlds, taken = [one.start() for one in compiled], list[Step]()
        for step in (None, *steps):
            resources.check_time()
            if step is not None:
                ours = _take(self.tasks[0], worlds[0], step)
                if ours != _take(self.tasks[1], worlds[1], self.forth(step)):
                    return (*taken, step)
                if not ours:
                    continue
                taken.append(step)
            ours, theirs = (one.goal.allowed(w) for one, w in zip(compiled, worlds, strict=True))
            if ours != theirs or (ours and self.priced and self.replayed(tuple(taken)) is not None):
                return tuple(taken)
        return None

    def disputed(self, plan: Sequence[Step], steps: Iterable[Step], resources: Resources) -> Steps:
        """The first of `steps` that just one task allows after `plan`, if any is."""
        reference, task = self.tasks
        ours, theirs = (compile_task(one).start() for one in self.tasks)
        for step in plan:
            resources.check_time()
            _take(reference, ours, step)
            _take(task, theirs, self.forth(step))
        for step in steps:
            resources.check_time()
            if _allows(reference, ours, step) != _allows(task, theirs, self.forth(step)):
                return (step,)
        return ()

    def drawn(self, random: Random) -> Iterator[Step]:
        """Some steps of each action of each task, with objects of the right types."""
        for side, task in enumerate(self.tasks):
            for action in task.domain.actions:
                choices = [[*task.members(types)] for _, types in action.parameters]
                for _ in range(_DRAWS if all(choices) else 0):
                    step = Step(action.name, tuple(map(random.choice, choices)))
                    yield self.back(step) if side else step

    def shortened(self, steps: Steps, resources: Resources) -> Steps:
        """Leaves out each step that the witness can do without, while there is time."""
        place = work = 0
        with suppress(GaveUp, LimitError):
            while place < len(steps) and (work := work + len(steps)) < _MOST_REPLAYED:
                shorter = self.witness(steps[:place] + steps[place + 1 :], resources)
                steps, place = (steps, place + 1) if shorter is None else (shorter, place)
        return steps

    def replayed(self, steps: Steps) -> Comparison | None:
        """The one source of "differs": the verifier judges `steps` in both tasks."""
        plans = steps, tuple(map(self.forth, steps))
        verdicts = [validate(task, plan) for task, plan in zip(self.tasks, plans, strict=True)]
        fates = [_fate(task, verdict) for task, verdict in zip(self.tasks, verdicts, strict=True)]
        if fates[0] == fates[1] or sum(fate.taken for fate in fates) < 2 * len(steps) - 1:
            return None
        harsher = int(fates[1][:2] < fates[0][:2])
        one, other, flaw = NAMES[1 - harsher], NAMES[harsher], None
        if fates[0].taken != fates[1].taken:
            kind, flaw = "forbids" if harsher else "allows", verdicts[harsher].flaws[0]
            reason = f"{one} allows step {len(steps)}, and {other} refuses it"
        elif fates[0].solved != fates[1].solved:
            kind, flaw = "goal", verdicts[harsher].flaws[0]
            when = f"after {counted(len(steps), 'step')}" if steps else "at the start"
            reason = f"{when} the goal is met in {one}, and not in {other}"
        else:
            ours, theirs = map(_price, self.tasks, verdicts)
            kind, reason = "cost", f"this plan {ours} in {NAMES[0]}, and {theirs} in {NAMES[1]}"
        return Comparison("differs", reason, kind, tuple(map(str, steps)), flaw)


def _allows(task: Task, world: World, step: Step) -> bool:
    operator, world.work = compile_task(task).operators[step], 0
    try:
        if allowed := operator.allowed(world):
            world.settle(operator.change(world).assignments)
    except EffectError:
        return False
    return allowed


def _take(task: Task, world: World, step: Step) -> bool:
    if allowed := _allows(task, world, step):
        world.work = 0
        world.apply(compile_task(task).operators[step].change(world))
    return allowed


def _fate(task: Task, verdict: Verdict) -> _Fate:
    if verdict.valid:
        value, metric = verdict.value, task.problem.metric
        if isinstance(value, Rounded):
            raise LimitError("the cost of a plan cannot be worked out exactly")
        gain = metric is not None and metric.direction == "maximize"
        return _Fate(verdict.steps, True, -value if value and gain else value)
    step = verdict.flaws[0].step
    if limit := verdict.undecided:
        raise LimitError(limit.reason)
    return _Fate(verdict.steps if step is None else step - 1, False, None)


def _price(task: Task, verdict: Verdict) -> str:
    if verdict.value is None:
        return "has a metric with no value"
    gain = task.problem.metric is not None and task.problem.metric.direction == "maximize"
    return f"{'gains' if gain else 'costs'} {show_number(verdict.value)}"
