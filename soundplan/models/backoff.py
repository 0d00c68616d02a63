"""Retrying, with one back-off for all the calls to an endpoint."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from itertools import count
from random import Random

from soundplan.models import bridge
from soundplan.models.protocol import LostReply, ModelError, PassingOutage
from soundplan.models.replies import Reply

_FIRST_WAIT, _LONGEST_WAIT = 0.5, 30  # seconds, where the endpoint does not say
_MOST_TRIES = 50  # of one call that a rate limit keeps turning away while it lets others through
_DOWN = 10  # calls in a row that fail every try; one that meets a general outage counts as four
_jitter = Random()
_log = logging.getLogger(__name__)


class NoReply(LostReply):
    """A call that timed out, which is slow to repeat."""


class BackOff:
    """What the calls to one endpoint know of its health. They all run on one event loop."""

    def __init__(self) -> None:
        self._opens = 0.0  # no request goes out before then
        self._cause = ""
        self._stop: ModelError | None = None  # the latest fatal outage
        self._stopped_until = 0.0
        self._replies = self._failures = 0

    async def persist(
        self, request: Callable[[], Awaitable[Reply]], retries: int, hide: Callable[[str], str]
    ) -> Reply:
        """The reply to `request`, or its last outage, which is fatal if the endpoint is down.

        `hide` takes the credentials out of what is logged.
        """
        earlier_stop, failures, timeouts, due = self._stop, 0, 0, 0.0
        cause, replies = "", self._replies
        for tries in count(1):
            await self._wait_until(due, cause, earlier_stop)
            try:
                reply = await request()
            except PassingOutage as outage:
                if outage.fatal:
                    self._stop, self._stopped_until = outage, time.monotonic() + (outage.wait or 0)
                    raise
                wait = outage.wait
                if wait is None:
                    wait = min(_FIRST_WAIT * 2**failures, _LONGEST_WAIT)
                due, cause = time.monotonic() + wait, str(outage)
                if outage.general and due > self._opens:
                    self._opens, self._cause = due, cause
                # Where other calls get through, this one is only waiting for its turn.
                queued = outage.general and self._replies > replies and tries < _MOST_TRIES
                failures += not (queued and retries)
                timeouts += isinstance(outage, NoReply)
                replies = self._replies
                is_last = isinstance(outage, LostReply) and not outage.may_retry
                if failures > retries or timeouts > 1 or is_last:
                    raise self._give_up(outage) from None
                _log.info("%s; trying again in %.1f s", hide(cause), wait)
            except ModelError as error:
                self._stop = error if error.fatal else self._stop
                raise
            else:
                self._replies, self._failures = self._replies + 1, 0
                break
        return reply

    async def _wait_until(self, due: float, cause: str, earlier_stop: ModelError | None) -> None:
        while True:
            now = time.monotonic()
            if self._stop and (self._stop is not earlier_stop or now < self._stopped_until):
                raise ModelError(str(self._stop), fatal=True)
            if (wait := max(due, self._opens) - now) <= 0:
                return
            wait *= 1 + _jitter.random() / 4  # so that the waiting calls do not all go at once
            if wait >= bridge.seconds_left():  # an outage, and not a model that ran out of time
                raise ModelError(cause or self._cause)
            await asyncio.sleep(wait)

    def _give_up(self, outage: PassingOutage) -> ModelError:
        self._failures += 4 if outage.general else 1
        if self._failures < _DOWN:
            return outage
        self._stop = ModelError(f"{outage} (the calls before it failed too)", fatal=True)
        return self._stop
