"""A prompt to the question that it asks, from its words alone. The baselines answer by this."""

import re
from dataclasses import replace

from soundplan.pddl import InputError, parse
from soundplan.prose import phrasing_of
from soundplan.prose.reading.answers import read_step
from soundplan.prose.reading.definitions import last_definition
from soundplan.prose.reading.items import FactReader, Literal, atom_of, literal_in
from soundplan.prose.reading.readback import listed, read_statement
from soundplan.prose.writing.statement import START_HEADING
from soundplan.questions.answers.facts import AMONG_HEADING
from soundplan.questions.given import Given
from soundplan.questions.kinds.plan import PlanQuestion
from soundplan.questions.kinds.replan import CHANGE_HEADING
from soundplan.questions.options import Options
from soundplan.questions.posing import kinds, question_of
from soundplan.questions.question import EXAMPLE_HEADING, PROBLEM_HEADING, Question
from soundplan.questions.transcribing import stated_domain, stated_problem
from soundplan.questions.view import STEPS_HEADING

_TRANSCRIBED = {"problem": stated_problem, "domain": stated_domain}


def question_asked(prompt: str) -> Question:
    """It is in the names of the prompt, so it has no renaming."""
    preface, _, request = prompt.rpartition(PROBLEM_HEADING)
    for name, stated in _TRANSCRIBED.items():
        statement, is_asked, _ = request.partition(kinds()[name].asks)
        if is_asked:
            task = stated(preface.partition(EXAMPLE_HEADING)[0], statement)
            return question_of(name, task, phrasing_of(task), Options())
    if START_HEADING in request:
        domain = preface.partition(EXAMPLE_HEADING)[0]
        task, phrasing = read_statement(domain, request)
        options = Options(form="english")
    else:
        text = re.sub(r";[^\n]*+", "", prompt)
        task = parse(_definition(text, "domain"), _definition(text, "problem"), lenient=True)
        task = replace(task, lenient=False)  # a plan that rests on no unknown is valid either way
        phrasing, options = phrasing_of(task), Options()
    named = (name for name, kind in kinds().items() if kind.asks and kind.asks in request)
    steps, change = listed(request, STEPS_HEADING), listed(request, CHANGE_HEADING)
    among, reader = listed(request, AMONG_HEADING), FactReader(task, phrasing)
    given = Given(
        None if steps is None else sum((read_step(task, line, phrasing) for line in steps), ()),
        None if change is None else tuple(_literal(reader, line) for line in change),
        among=tuple(atom_of(_literal(reader, line)) for line in among) if among else None,
    )
    return question_of(next(named, PlanQuestion.kind), task, phrasing, options, given=given)


def _literal(reader: FactReader, line: str) -> Literal:
    if literal := literal_in("".join(reader(line.lower()) or ())):
        return literal
    raise InputError(f"a baseline cannot read the fact {line!r}")


def _definition(text: str, kind: str) -> str:
    """Worked examples come first, so the last problem is the one asked."""
    if definition := last_definition(text, kind):
        return definition
    raise InputError("a baseline answers only the prompts that soundplan writes")
