"""Gripper. The size is the number of balls, and each must go to another of three rooms."""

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
    robot = random.choice(_ROOMS)
    facts: list[Fact] = [("at-robot", robot), *(("free", g) for g in _GRIPPERS)]
    goals: list[Fact] = []
    plan: list[Fact] = []
    for ball in balls:
        origin, *ends = random.sample(_ROOMS, 1 + wishes.get(ball, 1))
        facts.append(("at", ball, origin))
        for end in ends:
            goals.append(("at", ball, end))
            plan += [("move", robot, origin)] if robot != origin else []
            plan += [("pick", ball, origin, "left"), ("move", origin, robot := end)]
            plan.append(("drop", ball, end, "left"))
    return ProblemParts({"room": _ROOMS, "ball": balls, "gripper": _GRIPPERS}, facts, goals, plan)


GENERATOR = Generator(draw, "balls", "the goal has one ball in two rooms", OPTIMAL, existing=count)
