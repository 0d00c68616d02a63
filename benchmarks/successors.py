"""Successors in breadth-first search on competition tasks, beside pymimir called from Python.

    pip install pymimir
    python benchmarks/successors.py

Both run one loop, which tells new states from known ones, over the same whole layers. pymimir is
timed in its grounded and its lifted mode, and the faster counts. Reading and grounding are timed
apart. Exits with 1 if the two count different successors, except with fractional fluents: pymimir
rounds those, and so takes some equal states for different ones.
"""

import os
import sys
from functools import partial
from statistics import geometric_mean

import pymimir
from peers import CORPUS, timed

import soundplan
from soundplan.verifier import initial_state, state_space

SUCCESSORS = 20_000
TASKS = [
    "1998-grid-round-2-strips",
    "1998-logistics-round-1-strips",
    "2002-depots-strips-automatic",
    "2002-driverlog-strips-automatic",
    "2004-pipesworld-tankage-nontemporal-strips",
    "2008-sokoban-sequential-optimal-strips",
    "2008-woodworking-sequential-optimal-strips",
    "2011-visit-all-sequential-multi-core",
    "2014-barman-sequential-agile",
    "2000-schedule-adl-typed",
    "2018-caldera-opt18-adl",
    "2004-psr-middle-derived-predicates-strips",
    "2002-rovers-numeric-automatic",
    "2004-satellite-numeric-strips",
]


def ours(domain, problem):
    task = soundplan.load(domain, problem)
    # pymimir keeps total-cost out of its states, and every other fluent in.
    space = state_space(task, tallies="total-cost" not in dict(task.functions))
    return space.initial, space.successors


def has_fractions(domain, problem):
    values = initial_state(soundplan.load(domain, problem)).values
    return any(value.denominator > 1 for _, value in values)


def theirs(mode, domain, problem):
    def successors(state):
        return [(step, step.apply(state)) for step in state.generate_applicable_actions(False)]

    return pymimir.Problem(pymimir.Domain(domain), problem, mode).get_initial_state(), successors


def breadth_first(start, successors):
    layer, seen, count = [start], {start}, 0
    while layer and count < SUCCESSORS:
        nodes, layer = layer, []
        for node in nodes:
            found = successors(node)
            count += len(found)
            for _, after in found:
                if after not in seen:
                    seen.add(after)
                    layer.append(after)
    return count


def measure(prepare, files):
    """The seconds for one successor, those to get ready, and the count."""
    ready, space = timed(partial(prepare, *files), 1)
    seconds, count = timed(partial(breadth_first, *space), 1)
    return seconds / count, ready, count


if __name__ == "__main__":
    sys.stdout = os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # pymimir prints every atom that it grounds
    ratios, differing = [], []
    print(f"{'task':44}{'successors':>11}{'us':>7}{'pymimir':>9}{'ratio':>7}  ready, ms")
    for name in sys.argv[1:] or TASKS:
        files = [CORPUS / "ipc" / "tasks" / name / f"{part}.pddl" for part in ("domain", "problem")]
        sides = [ours, partial(theirs, "grounded"), partial(theirs, "lifted")]
        rounds = [[measure(side, files) for side in sides] for _ in range(2)]
        own, peer = min(one[0] for one in rounds), min(min(one[1:]) for one in rounds)
        ratios.append(peer[0] / own[0])
        differing += [name] * (own[2] != peer[2] and not has_fractions(*files))
        times = f"{own[0] * 1e6:7.2f}{peer[0] * 1e6:9.2f}{ratios[-1]:7.1f}"
        print(
            f"{name:44}{own[2]:11,}{times}  {own[1] * 1e3:.0f} and {peer[1] * 1e3:.0f}", flush=True
        )
    print(f"geometric mean {geometric_mean(ratios):.1f}, least {min(ratios):.1f}")
    sys.exit(f"the counts differ on {', '.join(differing)}" if differing else 0)
