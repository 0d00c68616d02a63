"""The guard of a running agent's tools."""

import asyncio
import inspect
import logging
from collections.abc import Awaitable, Callable, Collection
from contextlib import ExitStack
from functools import partial, wraps
from typing import Any, TypeVar, cast

from soundplan.guard.decision import Decision, Unfit, refusal
from soundplan.guard.policy import Policy, PolicyLike
from soundplan.guard.turns import Turns
from soundplan.pddl.errors import InputError
from soundplan.verifier import Flaw, State, StepRefused

F = TypeVar("F", bound=Callable[..., Any])
Arguments = dict[str, Any]

_log = logging.getLogger("soundplan.guard")
_log.addHandler(logging.NullHandler())


class Guard:
    """Holds each call to the action of its name in `domain`, which is text, a path or a task.

    `state` is asked afresh for each call. `unchecked` names the arguments that the policy is not
    to look at. `raises` makes a tool's exception from the reasons, in place of `StepRefused`.
    """

    def __init__(
        self,
        domain: PolicyLike,
        state: Callable[[str, Arguments], State | Awaitable[State]],
        *,
        unchecked: Collection[str] = (),
        raises: Callable[[str], Exception] | None = None,
        on_decision: Callable[[Decision], object] | None = None,
    ) -> None:
        if not callable(state):
            raise InputError("state must be a function of a call's name and its arguments")
        if inspect.iscoroutinefunction(on_decision):
            raise InputError("on_decision must be a plain function")
        self._policy, self._state, self._turns = Policy(domain, unchecked), state, Turns()
        self._raises, self._on_decision = raises, on_decision

    def check(self, name: str, /, **arguments: Any) -> Decision:
        """Whether the call is allowed now. Whatever keeps it from being judged refuses it."""
        try:
            call = self._policy.terms.call(name, arguments)
            state = self._policy.terms.state(_plain(self._state(name, dict(arguments)), "state"))
            decision = Decision(name, arguments, self._policy.judge(call, state)[0])
        except Exception as error:
            decision = refusal(name, arguments, error)
        return self._logged(decision)

    async def acheck(self, name: str, /, **arguments: Any) -> Decision:
        """`check`, where `state` may be async."""
        try:
            call = self._policy.terms.call(name, arguments)
            read = self._state(name, dict(arguments))
            state = self._policy.terms.state(await read if inspect.isawaitable(read) else read)
            decision = Decision(name, arguments, self._policy.judge(call, state)[0])
        except Exception as error:
            decision = refusal(name, arguments, error)
        return self._logged(decision)

    def tool(self, function: F) -> F:
        """`function`, plain or async, which is now checked and called as one act.

        No other tool of this guard runs meanwhile, and once it has begun, cancelling its caller
        does not stop it. Raises `InputError` if it fits no action.
        """
        name, signature = getattr(function, "__name__", ""), inspect.signature(function)
        self._require_fit(function, name, signature)

        @wraps(function)
        def guarded(*positional: Any, **named: Any) -> Any:
            arguments = _arguments(signature, positional, named)
            with ExitStack() as stack:
                try:
                    stack.enter_context(self._turns.queued(blocking=True)).result()
                except Unfit as error:
                    self._require(self._logged(refusal(name, arguments, error)))
                self._require(self.check(name, **arguments))
                return self._turns.kept_for(_plain(function(*positional, **named), name))

        async def act(positional: Any, named: Arguments) -> Any:
            return self._turns.kept_for(await function(*positional, **named))

        @wraps(function)
        async def guarded_async(*positional: Any, **named: Any) -> Any:
            arguments = _arguments(signature, positional, named)
            with self._turns.queued(blocking=False) as turn:
                await asyncio.wrap_future(turn)
                self._require(await self.acheck(name, **arguments))
                # Stopped halfway, it could have paid and left the data as it was for the next call.
                whole = self._turns.kept_for(asyncio.create_task(act(positional, named)))
                try:
                    return await asyncio.shield(whole)
                except asyncio.CancelledError:
                    whole.add_done_callback(partial(_log_unheard, name))
                    raise

        return cast(F, guarded_async if inspect.iscoroutinefunction(function) else guarded)

    def _require_fit(self, function: Any, name: str, signature: inspect.Signature) -> None:
        if _is_generator(inspect.unwrap(function, stop=_is_generator)):
            raise InputError(f"cannot guard {name}: a generator acts after its call has returned")
        if inspect.iscoroutinefunction(self._state) and not inspect.iscoroutinefunction(function):
            raise InputError(f"cannot guard {name}: the state is async, so the tool must be")
        parameters = signature.parameters.values()
        if not any(one.kind is one.VAR_KEYWORD for one in parameters):
            try:
                self._policy.terms.action(name, [p.name for p in parameters if p.name != "self"])
            except Unfit as error:
                advice = "; if it is to be let through, list it in unchecked"
                raise InputError(f"{error}{advice * ('no argument' in str(error))}") from None

    def _require(self, decision: Decision) -> None:
        if not decision.allowed:
            refused = StepRefused(*(Flaw("policy", reason) for reason in decision.reasons))
            raise self._raises(str(refused)) if self._raises else refused from decision.error

    def _logged(self, decision: Decision) -> Decision:
        level = logging.WARNING if decision.error else logging.INFO
        outcome = decision.reasons or "allowed"
        _log.log(level, "%r: %s", decision.name, outcome, exc_info=decision.error)
        if self._on_decision:
            self._on_decision(decision)
        return decision


def _arguments(signature: inspect.Signature, positional: Any, named: Arguments) -> Arguments:
    """All that the function is given, its defaults too."""
    bound = signature.bind(*positional, **named)
    bound.apply_defaults()
    arguments: Arguments = {}
    for name, value in bound.arguments.items():
        if signature.parameters[name].kind is not inspect.Parameter.VAR_KEYWORD:
            arguments |= {} if name == "self" else {name: value}
        elif twice := arguments.keys() & value.keys():
            raise TypeError(f"the argument {min(twice)!r} is given twice")
        else:
            arguments |= value
    return arguments


def _log_unheard(name: str, call: "asyncio.Task[Any]") -> None:
    if not call.cancelled():
        _log.warning("%r ended after its caller was cancelled", name, exc_info=call.exception())


def _is_generator(function: object) -> bool:
    return inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function)


def _plain(value: Any, name: str) -> Any:
    """Work that is awaited later would be done outside the turn."""
    if inspect.iscoroutine(value):
        value.close()
        raise Unfit(f"{name} is async, so it needs acheck or an async def tool")
    return value
