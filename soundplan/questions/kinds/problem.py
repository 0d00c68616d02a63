"""The question `problem`: given the domain's PDDL, write the problem that some English states."""

from soundplan.pddl.task import Signature
from soundplan.pddl.writer import write_signature
from soundplan.prose.reading.definitions import PROBLEM_OUTLINE
from soundplan.prose.writing.statement import paragraphs
from soundplan.questions.answers.written import STANDARD, Writing, glossary

FACTS_HEADING = "This is the English for each predicate:"
AMOUNTS_HEADING = "This is the English for each function:"


class ProblemQuestion(Writing):
    kind = "problem"
    asks = "Write the PDDL problem that says exactly this, for the domain above."
    parts = ("problem",)

    @property
    def domain_text(self) -> str:
        domain, words = self.view.stated.domain, self.words
        facts = [(write_signature(one), words.fact(_terms(one))) for one in domain.predicates]
        amounts = [(write_signature(one), words.fluent(_terms(one))) for one in domain.functions]
        return paragraphs(
            self.view.domain_pddl.strip(),
            glossary(FACTS_HEADING, facts),
            glossary(AMOUNTS_HEADING, amounts),
        )

    @property
    def request(self) -> str:
        return (
            f"{self.asks} {STANDARD} End your reply with the whole problem, shaped like this:\n"
            f"{PROBLEM_OUTLINE}"
        )


def _terms(signature: Signature) -> tuple[str, ...]:
    return (signature.name, *(variable for variable, _ in signature.parameters))
