"""A task as unified-planning can read it, which forgives less than our reader does."""

from dataclasses import replace

from soundplan.pddl.formulas import TOTAL_TIME, Typed
from soundplan.pddl.task import Metric, Signature, Task
from soundplan.pddl.writer import write_domain, write_problem
from soundplan.semantics.compiled import compile_task


def portable_texts(task: Task) -> tuple[str, str]:
    """A domain and a problem with the same plans as `task`."""
    shared = {*task.domain.borrowed, *dict(task.domain.constants)}
    declared = [Typed(name, types) for name, types in task.objects.items()]
    domain = replace(
        task.domain,
        requirements=(),
        constants=tuple(one for one in declared if one.name in shared),
        predicates=tuple(map(_plain, task.domain.predicates)),
        functions=tuple(map(_plain, task.domain.functions)),
    )
    counts_steps = task.problem.metric == Metric("minimize", TOTAL_TIME) and not task.temporal
    problem = replace(
        task.problem,
        domain_name=domain.name,
        requirements=(),
        objects=tuple(one for one in declared if one.name not in shared),
        values=tuple(sorted(compile_task(task).initial.values)),
        metric=None if counts_steps else task.problem.metric,
    )
    return write_domain(domain), write_problem(problem)


def _plain(signature: Signature) -> Signature:
    """With no placeholder repeated, and no `either`."""
    parameters = (
        Typed(f"?x{place}", types if len(types) == 1 else ("object",))
        for place, (_, types) in enumerate(signature.parameters)
    )
    return Signature(signature.name, tuple(parameters))
