"""Gripper. The size is the number of balls, and each must go to another of three rooms."""

from collections import Counter
from collections.abc import Iterator
from random import Random

from soundplan.domains.generator import Generator, ProblemParts, numbered
from soundplan.pddl.formulas import Fact

OPTIMAL = {2: (7, 6, 6, 6, 6), 3: (9, 8, 9, 9, 9), 4: (12, 12, 13, 12, 12), 5: (13, 14, 14, 15, 14)}

_ROOMS = ("room1", "room2", "room3")
_GRIPPERS = ("left", "right")


def count(size: int, solvable: bool) -> int:
    rooms = len(_ROOMS)
    problems: int = rooms * (rooms * (rooms - 1)) ** size
    # The ball with two goals and the ball with none each lack a choice of two.
    return problems if solvable else problems * size * (size - 1) // 4


def draw(random: Random, size: int, solvable: bool) -> ProblemParts:
    balls = numbered("ball", size)
    wishes = {} if solvable else dict(zip(random.sample(balls, 2), (0, 2), strict=True))
    start = robot = random.choice(_ROOMS)
    facts: list[Fact] = [("at-robot", robot), *(("free", g) for g in _GRIPPERS)]
    goals: list[Fact] = []
    plan: list[Fact] = []
    errands = {}
    for ball in balls:
        origin, *ends = random.sample(_ROOMS, 1 + wishes.get(ball, 1))
        facts.append(("at", ball, origin))
        for end in ends:
            goals.append(("at", ball, end))
            errands[ball] = origin, end
            plan += [("move", robot, origin)] if robot != origin else []
            plan += [("pick", ball, origin, "left"), ("move", origin, robot := end)]
            plan.append(("drop", ball, end, "left"))
    objects = {"room": _ROOMS, "ball": balls, "gripper": _GRIPPERS}
    return ProblemParts(objects, facts, goals, plan, short=_short(start, errands))


def _short(robot: str, errands: dict[str, tuple[str, str]]) -> Iterator[Fact]:
    """Both hands are filled, for one room if they can be, and rather one where more balls wait."""
    waiting = {room: {b: end for b, (at, end) in errands.items() if at == room} for room in _ROOMS}
    held: dict[str, tuple[str, str]] = {}
    while held or any(waiting.values()):
        here = waiting[robot]
        for hand in _GRIPPERS:
            if here and hand not in held:
                bound, counts = {end for _, end in held.values()}, Counter(here.values())
                end = max((r in bound, n > 1, len(waiting[r]), r) for r, n in counts.items())[-1]
                ball = next(ball for ball in here if here[ball] == end)
                held[hand] = ball, here.pop(ball)
                yield "pick", ball, robot, hand
        ends = [end for _, end in held.values()] or _ROOMS
        yield "move", robot, (robot := max(ends, key=lambda room: len(waiting[room])))
        for hand in [hand for hand in held if held[hand][1] == robot]:
            yield "drop", held.pop(hand)[0], robot, hand


GENERATOR = Generator(draw, "balls", "the goal has one ball in two rooms", OPTIMAL, existing=count)
