"""The words of a report, each explained once. A page lists those that it uses."""

import re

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
    "unjudged": "An outage or a timeout left the trial without a verdict. The range beside the "
    "count runs from all of them failing to all of them passing.",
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
    "pass@k": "The chance that at least one of k samples passes.",
    "cost per solved": "The dollars for all judged trials, failed ones too, over those solved.",
    "cached": "Input tokens that the provider read from its cache.",
    "reasoning": "Output tokens that the model spent on hidden reasoning.",
    "inferred": "Passes whose plan was found in free text, with no declared plan.",
    "reading unknown": "Passes whose plan did not come from one reply, or was stored without "
    "saying how it was read.",
    "unreadable": "Failures at a line from which no step could be read.",
}


def terms_in(text: str) -> dict[str, str]:
    return {
        term: meaning
        for term, meaning in _TERMS.items()
        if re.search(rf"(?<!\w){re.escape(term)}(?!\w)", text, re.IGNORECASE)
    }
