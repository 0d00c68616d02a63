"""`solve`, `solve_for` and `formalize`, as coroutines."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from functools import partial
from typing import Any, TypeVar

from soundplan import modulo
from soundplan.authoring import Case
from soundplan.models.bridge import Bridge
from soundplan.models.replies import Message
from soundplan.modulo import Budget, Formalization, Reply, Result, Round
from soundplan.modulo.critics import described, description_of, is_priced
from soundplan.modulo.formalizing import WrittenDomain
from soundplan.modulo.run import Strategy
from soundplan.pddl import Step, Task
from soundplan.pddl.plans import Plan
from soundplan.pddl.source import PathLike
from soundplan.prose import Phrasing
from soundplan.questions.examples import ExampleLike

T = TypeVar("T")


async def solve(
    task: Task,
    model: Callable[[list[Message]], str | Reply | Awaitable[str | Reply]],
    *,
    budget: Budget = Budget(),  # noqa: B008 - it is frozen
    strategy: str | Strategy | None = None,
    critics: Iterable[Callable[[tuple[Step, ...]], object]] = (),
    mystery: str | None = None,
    examples: Sequence[ExampleLike] = (),
    phrasing: Phrasing | None = None,
    on_round: Callable[[Round[Plan]], object] | None = None,
    **options: Any,
) -> Result[Plan]:
    """`soundplan.solve`, where the model, the critics and `on_round` may be plain or async.

    They run on the caller's event loop, but for a plain model, which gets a thread. Cancelling
    stops the call in flight and makes no other, and so does the end of `budget.seconds`.
    """
    bridge = Bridge()
    any_model: Any = model  # the meter awaits it over the bridge
    work = partial(
        modulo.solve,
        task,
        any_model,
        budget=budget,
        strategy=strategy,
        critics=[
            each if is_priced(each) else described(description_of(each), bridge.on_loop(each))
            for each in critics
        ],
        mystery=mystery,
        examples=examples,
        phrasing=phrasing,
        on_round=on_round and bridge.on_loop(on_round),
        **options,
    )
    return await bridge.run(work)


async def solve_for(
    kind: type[T],
    prompt: str | Sequence[Message],
    model: Callable[[list[Message]], str | Reply | Awaitable[str | Reply]],
    *,
    critics: Iterable[Callable[[T], object]] = (),
    budget: Budget = Budget(),  # noqa: B008 - it is frozen
    on_round: Callable[[Round[T | None]], object] | None = None,
) -> Result[T]:
    """`soundplan.modulo.solve_for`, with functions that may be async, as in `solve`."""
    bridge = Bridge()
    any_model: Any = model  # the meter awaits it over the bridge
    guests: Any = [described(description_of(each), bridge.on_loop(each)) for each in critics]
    report = on_round and bridge.on_loop(on_round)
    return await bridge.run(
        lambda: modulo.solve_for(
            kind, prompt, any_model, critics=guests, budget=budget, on_round=report
        )
    )


async def formalize(
    description: str,
    model: Callable[[list[Message]], str | Reply | Awaitable[str | Reply]],
    *,
    cases: PathLike | Iterable[Case] = (),
    budget: Budget = Budget(),  # noqa: B008 - it is frozen
    system: str | None = None,
    on_round: Callable[[Round[WrittenDomain]], object] | None = None,
) -> Formalization:
    """`soundplan.modulo.formalize`, with functions that may be async, as in `solve`."""
    bridge = Bridge()
    any_model: Any = model  # the meter awaits it over the bridge
    report = on_round and bridge.on_loop(on_round)
    return await bridge.run(
        lambda: modulo.formalize(
            description, any_model, cases=cases, budget=budget, system=system, on_round=report
        )
    )
