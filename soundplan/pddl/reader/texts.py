"""A domain's text and a problem's, read together."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace

from soundplan.pddl import sexpr
from soundplan.pddl.cache import Cache
from soundplan.pddl.errors import Diagnostic, InputError
from soundplan.pddl.reader.domain import read_domain
from soundplan.pddl.reader.layout import defines
from soundplan.pddl.reader.problem import read_problem
from soundplan.pddl.reader.reporter import Reporter
from soundplan.pddl.source import PathLike, Source, read_source
from soundplan.pddl.task import Domain, Problem, Task


def load(domain: PathLike, problem: PathLike | None = None, *, lenient: bool = False) -> Task:
    """The task in two files, given in either order, or in one. Raises `InputError`."""
    first = read_source(domain).leniently(lenient)
    return read_task(first, first if problem is None else read_source(problem))


def parse(domain_text: str, problem_text: str | None = None, *, lenient: bool = False) -> Task:
    """The task in two PDDL texts, or in one. Raises `InputError`."""
    domain = Source("<domain>", domain_text, None, lenient)
    return read_task(domain, domain if problem_text is None else Source("<problem>", problem_text))


def parse_domain(text: str, *, lenient: bool = False) -> Domain:
    """A domain alone. Raises `InputError`."""
    return checked_domain(Source("<domain>", text, None, lenient)).domain


def checked_domain(source: Source) -> Task:
    """The domain in `source`, as a task whose problem is empty. Raises `InputError`."""
    return _domains[source]


def read_task(first: Source, second: Source) -> Task:
    """Both sources are read leniently if either asks for it."""
    first, second = first.leniently(second.lenient), second.leniently(first.lenient)
    if first not in _domains and is_swapped(first, second):
        first, second = second, first
    task = _domains[first]
    report = Reporter(second)
    problem = read_problem(report, task.domain)
    return replace(task, problem=problem, warnings=task.warnings + report.close())


def check(
    domain: Source | str, problems: Iterable[Source | str] = (), *, lenient: bool = False
) -> list[Diagnostic]:
    """Every error and warning in a domain and its problems, file by file and line by line."""
    return check_with(lambda *_: None, domain, problems, lenient)


def check_with(
    further: Callable[[Reporter, Domain, list[Task]], None],
    domain: Source | str,
    problems: Iterable[Source | str],
    lenient: bool,
) -> list[Diagnostic]:
    """`further` may add warnings, for a domain and those of its tasks that have no errors."""
    from soundplan.pddl.reader.dead_ends import warn_of_dead_actions, warn_of_dead_ends
    from soundplan.pddl.reader.unset import warn_of_unset_fluents

    sources = [Source("<problem>", p) if isinstance(p, str) else p for p in problems]
    first = Source("<domain>", domain) if isinstance(domain, str) else domain
    lenient = lenient or any(source.lenient for source in (first, *sources))
    first, *sources = [source.leniently(lenient) for source in (first, *sources)]
    if sources and is_swapped(first, sources[0]):
        first, sources[0] = sources[0], first
    if not sources and defines(first, "domain") and defines(first, "problem"):
        sources = [first]
    domain_report = Reporter(first)
    try:
        parsed = read_domain(domain_report)
    except InputError as error:
        return [*error.diagnostics, *(fault for s in sources for fault in _syntax_faults(s))]
    found: list[Diagnostic] = []
    tasks = []
    for source in sources:
        report = Reporter(source)
        try:
            task = Task(parsed, read_problem(report, parsed))
        except InputError as error:
            found += error.diagnostics
            continue
        if not report.errors and not domain_report.errors:
            tasks.append(warn_of_dead_ends(report, task))
            warn_of_unset_fluents(report, tasks[-1])
        found += report.diagnostics
    if not domain_report.errors:
        warn_of_dead_actions(domain_report, parsed, tasks)
        further(domain_report, parsed, [reach.task for reach in tasks])
    return list(dict.fromkeys(domain_report.diagnostics + found))


def domain_reporter(task: Task) -> Reporter:
    """One for further warnings. They have no place if the task has not kept its domain's text."""
    source = Source(task.domain_file or "<domain>", task.domain_text or "", None, task.lenient)
    report, read = Reporter(source), Reporter(source)
    is_kept = task.domain_text and read_domain(read) == task.domain
    report.places = defaultdict(lambda: sexpr.made_group([]), read.places if is_kept else {})
    return report


def is_swapped(first: Source, second: Source) -> bool:
    """Whether the problem was given first and the domain second."""
    return defines(first, "problem") and not defines(first, "domain") and defines(second, "domain")


def _syntax_faults(source: Source) -> tuple[Diagnostic, ...]:
    """The faults that a problem shows even when its domain cannot be read."""
    try:
        sexpr.parse(source)
    except InputError as error:
        return error.diagnostics
    return ()


def _sound_domain(source: Source) -> Task:
    report = Reporter(source)
    domain = read_domain(report)
    text = None if defines(source, "problem") else source.text
    return Task(domain, Problem("", domain.name), report.close(), source.path, text, source.lenient)


# Many problems share one domain, and with it what the verifier compiles from that domain.
_domains = Cache(_sound_domain, weight=lambda source: 2**14 + len(source.text), capacity=2**20)
