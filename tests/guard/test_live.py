"""Guarded tools, under real threads and event loops."""

import asyncio
import inspect
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from decimal import Decimal

import pytest

from soundplan import InputError
from soundplan.guard import Guard, StepRefused
from tests.guard.shop import POLICY, TOO_MUCH, Shop

ORDER, LEFT = "#W 1", ("balance", "#W 1")


def tools(shop, guard):
    """A plain and an async tool, each of which lets others run between its check and its act."""

    def refund(order: str, amount: Decimal = Decimal(80)) -> str:
        """Pay back."""
        time.sleep(0.01)
        shop.values["balance", order] -= amount
        return "paid"

    plain = guard.tool(refund)

    @guard.tool
    async def refund(order: str, amount: Decimal = Decimal(80)) -> str:
        await asyncio.sleep(0.01)
        shop.values["balance", order] -= amount
        return "paid"

    return plain, refund


def test_two_refunds_of_80_are_not_both_paid_whatever_threads_and_loops_ask():
    shop = Shop()
    plain, awaited = tools(shop, shop.guard())

    async def several():
        return await asyncio.gather(*(awaited(ORDER) for _ in range(3)), return_exceptions=True)

    with ThreadPoolExecutor(8) as pool:
        loops = [pool.submit(asyncio.run, several()) for _ in range(3)]
        threads = [pool.submit(plain, ORDER) for _ in range(5)]
    ends = [*(e for loop in loops for e in loop.result()), *(t.exception() for t in threads)]
    assert [str(end) for end in ends].count(TOO_MUCH) == 13
    assert shop.values[LEFT] == Decimal("19.99")


def test_a_tool_keeps_its_signature_and_its_defaults_are_checked():
    shop = Shop(balance=79)
    plain, awaited = tools(shop, shop.guard())
    assert (plain.__name__, plain.__doc__) == ("refund", "Pay back.")
    assert [*inspect.signature(plain).parameters] == ["order", "amount"]
    assert inspect.iscoroutinefunction(awaited)
    with pytest.raises(StepRefused, match=TOO_MUCH):
        plain(ORDER)
    assert plain(amount=79, order=ORDER) == "paid"


def test_neither_a_cancelled_call_nor_a_failed_one_keeps_the_turn():
    shop = Shop()
    plain, awaited = tools(shop, shop.guard())

    async def run():
        calls = [asyncio.create_task(awaited(ORDER, 1)) for _ in range(4)]
        await asyncio.sleep(0)
        with pytest.raises(StepRefused, match="make this tool async"):
            plain(ORDER, 1)  # it would block the loop that the others need
        calls[1].cancel()
        calls[0].cancel()
        return await asyncio.wait_for(asyncio.gather(*calls[2:]), 30)

    assert asyncio.run(run()) == ["paid", "paid"]
    with pytest.raises(TypeError):
        plain(ORDER, 0.5)  # a Decimal less a float
    assert plain(ORDER, 1) == "paid"


def test_the_calls_that_a_tool_makes_take_turns_too():
    shop = Shop()
    plain, awaited = tools(shop, guard := shop.guard())

    @guard.tool
    async def refund(order, amount):
        late.append(asyncio.create_task(awaited(order)))
        calls = awaited(order), asyncio.to_thread(plain, order)
        await asyncio.gather(*calls, return_exceptions=True)
        late.append(asyncio.create_task(awaited(order, 5)))

    async def run():
        await asyncio.wait_for(refund(ORDER, 1), 30)
        for task in late:
            with suppress(StepRefused):
                await task

    late = []
    asyncio.run(run())
    assert shop.values[LEFT] == Decimal("14.99")


def test_the_state_may_be_async():
    async def state(name, arguments):
        return Shop().state()

    guard = Guard(POLICY, state)
    assert asyncio.run(guard.acheck("refund", order=ORDER, amount=1))
    assert "acheck" in guard.check("refund", order=ORDER, amount=1).reasons[0]


def test_a_function_that_fits_no_action_is_refused_at_once():
    def refund(order, amount, note=None):
        return note

    def generator(order, amount):
        yield

    def pay(order): ...

    for function, words in [(refund, "unchecked"), (generator, "generator"), (pay, "no action")]:
        with pytest.raises(InputError, match=words):
            Shop().guard().tool(function)
    assert Shop().guard(unchecked=["note"]).tool(refund)(ORDER, 1, ["any"]) == ["any"]


def test_no_call_is_made_that_could_not_be_logged():
    def log(decision):
        raise OSError("the disk is full")

    shop = Shop()
    with pytest.raises(OSError, match="full"):
        tools(shop, shop.guard(on_decision=log))[0](ORDER)
    assert shop.values[LEFT] == Decimal("99.99")


@pytest.mark.parametrize("in_thread", [False, True])
def test_a_call_that_has_begun_keeps_its_turn_to_the_end_though_it_is_cancelled(in_thread, caplog):
    shop, paid = Shop(), []

    def book(order, amount):
        time.sleep(0.05)
        shop.values["balance", order] -= amount

    @shop.guard().tool
    async def refund(order, amount):
        paid.append(amount)
        await (asyncio.to_thread(book, order, amount) if in_thread else asyncio.sleep(0.05))
        shop.values["balance", order] -= 0 if in_thread else amount

    async def run():
        first, waiting = (asyncio.create_task(refund(ORDER, amount)) for amount in (80, 1))
        while not paid:
            await asyncio.sleep(0)
        first.cancel()
        waiting.cancel()
        with pytest.raises(StepRefused, match=TOO_MUCH):
            await asyncio.wait_for(refund(ORDER, 80), 30)
        assert first.cancelled()

    asyncio.run(run())
    assert (paid, shop.values[LEFT]) == ([80], Decimal("19.99"))
    assert caplog.text.count("ended after its caller was cancelled") == 1


def test_a_call_that_returns_a_future_keeps_its_turn_until_that_is_done():
    shop = Shop()

    def book(order, amount):
        time.sleep(0.05)
        shop.values["balance", order] -= amount

    with ThreadPoolExecutor() as pool:

        @shop.guard().tool
        def refund(order, amount):
            return pool.submit(book, order, amount)

        refund(ORDER, 80)
        with pytest.raises(StepRefused, match=TOO_MUCH):
            refund(ORDER, 80)


def test_a_generator_is_refused_behind_a_decorator_too():
    @contextmanager
    def refund(order, amount):
        yield

    with pytest.raises(InputError, match="generator"):
        Shop().guard().tool(refund)


def test_facts_that_can_be_read_only_once_do_not_vanish_for_the_second_call():
    shop = Shop()
    shop.facts = iter([*shop.facts, ("disputed", ORDER, "ada")])
    assert "only once" in shop.guard().check("refund", order=ORDER, amount=1).reasons[0]
