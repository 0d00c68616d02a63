"""The question `domain`: given the rules and a problem in English, write both in PDDL."""

from soundplan.pddl import InputError, Step, Task
from soundplan.pddl.writer import write_signature
from soundplan.prose import Phrasing
from soundplan.prose.reading.definitions import DOMAIN_OUTLINE, PROBLEM_OUTLINE
from soundplan.prose.writing.phrasing import described_phrasing
from soundplan.prose.writing.statement import describe_domain, paragraphs
from soundplan.questions.answers.written import STANDARD, Writing, glossary
from soundplan.questions.options import Options

ACTIONS_HEADING = "The actions must have these names, with their parameters ordered like this:"


class DomainQuestion(Writing):
    kind = "domain"
    asks = "Write the PDDL domain and the PDDL problem that say exactly this."
    parts = ("domain", "problem")

    @classmethod
    def suited(cls, options: Options) -> Options:
        if options.shots:
            raise InputError("a worked example would give away the answer to the question domain")
        return super().suited(options)

    @classmethod
    def phrasing(cls, task: Task) -> Phrasing:
        return described_phrasing(task)

    @property
    def domain_text(self) -> str:
        task, words = self.view.stated, self.words
        steps = [
            (write_signature(one), words.step(Step(one.name, tuple(v for v, _ in one.parameters))))
            for one in task.actions
        ]
        rules = words.description or describe_domain(task, words)
        return paragraphs(rules, glossary(ACTIONS_HEADING, steps))

    @property
    def request(self) -> str:
        return (
            f"{self.asks} Choose the predicates, functions and types as you like. {STANDARD} End "
            "your reply with the whole domain and then the whole problem, shaped like this:\n"
            f"{DOMAIN_OUTLINE}\n{PROBLEM_OUTLINE}"
        )
