"""Gripper. The size is the number of balls, and each must go to another of three rooms."""

from random import Random

from soundplan.domains.generator import ProblemParts
from soundplan.pddl.formulas import Fact

OPTIMAL = {2: (7, 6, 6, 6, 6), 3: (9, 8, 9, 9, 9), 4: (12, 12, 13, 12, 12), 5: (13, 14, 14, 15, 14)}

_ROOMS = ("room1", "room2", "room3")
_GRIPPERS = ("left", "right")


def count(size: int, solvable: bool) -> int:
    rooms = len(_ROOMS)
    problems: int = rooms * (rooms * (rooms - 1)) ** size
    # A ball that is wanted in both other rooms has one such goal, in place of a choice of two.
    return problems if solvable else problems * size // 2


def draw(random: Random, size: int, solvable: bool) -> ProblemParts:
    """Without a plan: one ball is wanted in two rooms."""
    balls = [f"ball{n + 1}" for n in range(size)]
    torn = None if solvable else random.choice(balls)
    facts: list[Fact] = [("at-robot", random.choice(_ROOMS)), *(("free", g) for g in _GRIPPERS)]
    goals: list[Fact] = []
    for ball in balls:
        origin, *ends = random.sample(_ROOMS, 3 if ball == torn else 2)
        facts.append(("at", ball, origin))
        goals += [("at", ball, end) for end in ends]
    return ProblemParts({"room": _ROOMS, "ball": balls, "gripper": _GRIPPERS}, facts, goals)
