"""The words of a report, each explained once. A page lists those that it uses."""

import re
from collections.abc import Iterable

from soundplan.evaluation.report.cells import Cell

_TERMS = {
    "trial": "One try at one problem, with every call that its strategy makes.",
    "cell": "The trials that share a suite, a naming, a model, a strategy and all settings.",
    "naming": "The names in which the task was put: its original ones, or others of the same "
    "structure, under which a model cannot recite what it has seen.",
    "strategy": "How the model is asked. With once it has one attempt, with backprompt it is told "
    "each flaw and tries again, and with resample it tries again untold.",
    "baseline": "A model whose name starts with this word is an algorithm, and a control.",
    "variant": "The settings that tell apart rows whose names are the same.",
    "rate": "The share of judged trials that the verifier passed.",
    "95% interval": "Where the figure would lie on further problems like these. It counts "
    "problems, so more samples of the same few narrow it only a little.",
    "unjudged": "An outage, a timeout or a limit on what can be checked left the trial without a "
    "verdict. The range beside the count runs from all of them failing to all of them passing.",
    "not run": "Trials that a run asked for and has not reached.",
    "not asked": "Problems for which the question has no answer that could be decided.",
    "gap": "The rate under a renaming less the rate under the original names, in points.",
    "points": "A difference of two rates in percentage points, on the problems that both have.",
    "won": "Problems on which the first cell named, or the renamed one, did better.",
    "lost": "Problems on which it did worse.",
    "p": "The chance of so large a difference between cells that are equally good.",
    "Holm p": "The same, corrected for the number of comparisons. Use it for any that you chose "
    "after seeing the results.",
    "test": "McNemar's test where a problem has one sample, and an exact sign-flip test where it "
    "has several. A bootstrap is used where the two cells have unequal samples, and Banerjee's "
    "rule where seeds disagree.",
    "shared problems": "Those that all the cells compared have judged.",
    "pooled": "Cells taken together over seeds or suites. A problem counts once, however many "
    "seeds it has. The fewer the seeds, the wider the interval.",
    "horizon": "The length of best known plan at which the fitted pass rate falls to a half. The "
    "best known plan is a shortest one where that is proved.",
    "cut off": "Trials whose reply reached the limit on its tokens. They measure that limit, so "
    "the horizon leaves them out.",
    "false claims": "Trials that said that there is no plan, of those on problems that have one.",
    "missed claims": "Trials that did not say so, of those on problems that have no plan.",
    "pass@k": "The chance that at least one of k samples passes.",
    "cost per solved": "The dollars for all judged trials, failed ones too, over those solved.",
    "cached": "Input tokens that the provider read from its cache.",
    "reasoning": "Output tokens that the model spent on hidden reasoning.",
    "inferred": "Passes whose plan was found in free text, with no declared plan.",
    "reading unknown": "Passes whose plan did not come from one reply, or was stored without "
    "saying how it was read.",
    "unreadable": "Failures at a line from which no step could be read.",
}
_FAILURES = {
    "precondition": "A step was taken while one of its conditions did not hold.",
    "goal": "Every step could be taken, but the goal does not hold at the end.",
    "unreadable": "A line of the plan could not be read as a step.",
    "unknown-action": "A step names an action that the domain does not have.",
    "unknown-object": "A step names an object that the problem does not have.",
    "wrong-arity": "A step has too many or too few arguments.",
    "wrong-type": "An argument of a step is of the wrong type.",
    "effect": "An effect uses an undefined value, divides by zero or gives a fluent two values.",
    "timing": "A step's time is missing or not allowed.",
    "duration": "A step's duration is missing or out of bounds.",
    "invariant": "A condition that must hold throughout a step fails while it runs.",
    "mutex": "Two things that happen at the same time clash.",
    "constraint": "The plan breaks a constraint on the states that it passes through.",
    "limit": "The answer is past a limit on what can be checked.",
    "unexplained": "The plan is invalid, and finding the reason is past a limit.",
    "no-plan": "No plan was found in the reply.",
    "no-answer": "No answer to the question was found in the reply.",
    "wrong-answer": "The answer to the question is wrong.",
    "not-optimal": "The plan is valid, but a better one exists.",
    "not-shorter": "The answer is not the given plan with steps left out.",
    "claimed-unsolvable": "The model wrongly said that no plan exists.",
    "no-problem": "The model was asked to write a PDDL problem, and none was found in its reply.",
    "no-domain": "The model was asked to write a PDDL domain, and none was found in its reply.",
    "pddl": "The PDDL that the model wrote is faulty.",
    "truncated": "The reply was cut off at the limit on its tokens.",
    "refused": "The model or its provider refused to answer.",
    "too-long": "The plan has more steps than a critic allows.",
    "too-costly": "The plan costs more than a critic allows.",
    "forbidden": "The plan has a step that a critic forbids.",
    "critic": "A critic of the run rejected the plan.",
    "critic-error": "A critic of the run raised an error, so the plan was not approved.",
    "budget": "The budget ran out before any plan was proposed.",
    "stalled": "The strategy made no progress, and was stopped.",
    "gave-up": "The strategy ended without proposing a plan.",
}


def failures_in(cells: Iterable[Cell]) -> dict[str, str]:
    kinds = sorted({kind for cell in cells for kind in cell.failures if kind})
    return {kind: _FAILURES.get(kind, "A critic's own kind. Its trials say why.") for kind in kinds}


def terms_in(text: str) -> dict[str, str]:
    return {
        term: meaning
        for term, meaning in _TERMS.items()
        if re.search(rf"(?<!\w){re.escape(term)}(?!\w)", text, re.IGNORECASE)
    }
