"""How `soundplan validate` grows from a job to ten times that job, and what a durative step costs.

    python benchmarks/growth.py [shapes million]

Each run is a process of its own. Its time is the processor time of the command, without start-up.
Exits with 1 if a target is missed.
"""

import contextlib
import os
import sys
import tempfile
import time
from pathlib import Path

from peers import run_process

REQUIREMENTS = "(:requirements :adl :fluents :durative-actions :constraints :time)"
missed = []


def task(domain, objects, init="", goal="(and)", more=""):
    names = " ".join(f"o{n}" for n in range(objects))
    return (
        f"(define (domain d) {REQUIREMENTS} {domain})",
        f"(define (problem p) (:domain d) (:objects {names}) (:init {init}) (:goal {goal}) {more})",
    )


def each(form, count):
    return "\n".join(form.format(n=n, next=n + 1) for n in range(count))


MARK = "(:predicates (done ?x)) (:action mark :parameters (?x) :effect (done ?x))"


def states(size):
    """--states, where each step adds a fact."""
    return *task(MARK, size), each("(mark o{n})", size), "--states"


def overlapping(size):
    """Steps that all overlap, and share a numeric invariant on a fluent that each changes."""
    domain = """(:functions (load)) (:durative-action work :parameters (?x)
      :duration (= ?duration 100000) :condition (over all (<= (load) 100000))
      :effect (and (at start (increase (load) 1)) (at end (decrease (load) 1))))"""
    return *task(domain, size, "(= (load) 0)"), each("{n}: (work o{n}) [100000]", size)


def sometime(size):
    """(forall (?x) (sometime ...)), with a step for each object."""
    constraint = "(:constraints (forall (?x) (sometime (done ?x))))"
    return *task(MARK, size, more=constraint), each("(mark o{n})", size)


def mutexes(size):
    """Two simultaneous steps whose condition quantifies over three objects."""
    domain = """(:predicates (edge ?x ?y) (done ?x)) (:durative-action walk :parameters (?x)
      :duration (= ?duration 1) :effect (at end (done ?x))
      :condition (at start (exists (?a ?b ?c) (and (edge ?x ?a) (edge ?a ?b) (edge ?b ?c)))))"""
    edges = each("(edge o{n} o{next})", size - 1)
    return *task(domain, size, edges), each("0: (walk o{n}) [1]", 2)


def types(size):
    """A chain of types."""
    domain = f"""(:types {each("t{n} - t{next}", size)}) (:constants c - t0) (:predicates (done))
      (:action mark :parameters (?x - t{size}) :effect (done))"""
    return *task(domain, 1), "(mark c)"


def events(size):
    """A PDDL+ plan in which each step fills a tank of its own, until an event stops that."""
    domain = """(:predicates (open ?x)) (:functions (level ?x))
      (:action start :parameters (?x) :effect (open ?x))
      (:process fill :parameters (?x) :precondition (open ?x)
        :effect (increase (level ?x) (* #t 2)))
      (:event full :parameters (?x) :precondition (and (open ?x) (>= (level ?x) 5))
        :effect (not (open ?x)))"""
    return *task(domain, size, each("(= (level o{n}) 0)", size)), each("{n}: (start o{n})", size)


def sequential(size):
    domain = """(:predicates (free)) (:action use :parameters (?x ?y) :precondition (free)
      :effect (free))"""
    return *task(domain, 1000, "(free)"), "\n".join(f"(use {_pair(n)})" for n in range(size))


def durative(size):
    """Each step is distinct, and has a condition at its start, an invariant and two effects."""
    domain = """(:predicates (free ?x) (on)) (:durative-action use :parameters (?x ?y)
      :duration (= ?duration 2.5) :condition (and (at start (free ?x)) (over all (on)))
      :effect (and (at start (not (free ?x))) (at end (free ?x))))"""
    plan = "\n".join(f"{n}.001: (use {_pair(n)}) [2.5]" for n in range(size))
    return *task(domain, 1000, "(on) " + each("(free o{n})", 1000)), plan


def _pair(number):
    return f"o{number % 1000} o{number // 1000}"


def measure(shape, size, repeats):
    """The least processor time, and the peak memory in MiB."""
    with tempfile.TemporaryDirectory() as folder:
        # The files are made by another process, since a child's peak memory starts at its parent's.
        options = run_process([sys.executable, __file__, "--write", folder, shape.__name__, size])[
            0
        ]
        files = [Path(folder, name) for name in ("domain", "problem", "plan")]
        command = [sys.executable, __file__, "--run", *files, *options.split()]
        runs = [run_process(command) for _ in range(repeats)]
    return min(float(output) for output, _, _ in runs), runs[0][2]


def write(folder, shape, size):
    domain, problem, plan, *options = globals()[shape](int(size))
    for name, text in {"domain": domain, "problem": problem, "plan": plan}.items():
        Path(folder, name).write_text(text, encoding="utf-8")
    print(*options)


def run(*arguments):
    import soundplan.verifier.hybrid.stepper
    from soundplan.commands.process import prepare
    from soundplan.commands.validate import command

    prepare()  # as the program does
    soundplan.parse(*task(MARK, 1))  # builds the parser
    start = time.process_time()
    with open(os.devnull, "w") as nowhere, contextlib.redirect_stdout(nowhere):
        code = command.main(arguments, standalone_mode=False)
    print("invalid" if code else time.process_time() - start)


def report(name, text, met):
    print(f"{name:14}{text}  {'met' if met else 'MISSED'}", flush=True)
    missed.extend([name] * (not met))


def shapes():
    sizes = {states: 1000, overlapping: 300, sometime: 1000, mutexes: 1000, types: 500, events: 300}
    for shape, size in sizes.items():
        (small, _), (large, memory) = measure(shape, size, 3), measure(shape, 10 * size, 3)
        text = f"{10 * size:7,} in {large:6.3f} s, {large / small:5.1f}x a tenth, {memory:4.0f} MiB"
        report(shape.__name__, f"{text}; target 15x, 1 GiB", large <= 15 * small and memory < 1024)


def million():
    (plain, _), (timed, memory) = (measure(shape, 10**6, 1) for shape in (sequential, durative))
    text = (
        f"{timed:.1f} s, {timed / plain:.1f}x as many sequential ({plain:.1f} s), {memory:.0f} MiB"
    )
    report(
        "durative",
        f"1,000,000 in {text}; target 10x, 500 MiB",
        timed <= 10 * plain and memory < 500,
    )


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--write", *given]:
            write(*given)
        case ["--run", *given]:
            run(*given)
        case names:
            for name in names or ["shapes", "million"]:
                {"shapes": shapes, "million": million}[name]()
            sys.exit(bool(missed))
