"""The events that a plan prints among its steps, each of which must really fire at its time."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator

from soundplan.pddl.numbers import Number
from soundplan.pddl.plans import Step
from soundplan.semantics.flaws import Flaw, plain, show_number
from soundplan.semantics.inexact import Real


class PrintedEvents:
    def __init__(self, lines: Iterable[tuple[int, Step]], slack: Number) -> None:
        self._lines, self._slack = deque(sorted(lines, key=lambda line: line[1].time or 0)), slack
        self._named = {Step(*step[:2]) for _, step in self._lines}
        self._unmatched: defaultdict[Step, deque[Real]] = defaultdict(deque)  # times of firing

    def note(self, event: Step, time: Real) -> None:
        if event in self._named:
            self._unmatched[event].append(time)

    def flaws(self, now: Real | None) -> Iterator[list[Flaw]]:
        """Of the lines whose time is over by `now`, or of all that are left."""
        while self._lines and (now is None or now > (self._lines[0][1].time or 0) + self._slack):
            number, step = self._lines.popleft()
            time, times, last = step.time or 0, self._unmatched[Step(*step[:2])], None
            while times and times[0] < time - self._slack:
                last = times.popleft()
            if times and times[0] <= time + self._slack:
                times.popleft()
                continue
            reason = f"this event does not fire at time {show_number(time)}"
            if (other := times[0] if last is None and times else last) is not None:
                reason += f", but at time {show_number(plain(other))}"
            yield [Flaw("timing", reason, number, step)]
