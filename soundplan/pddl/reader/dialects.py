"""The words of other planning languages, so that their files are refused by name."""

from soundplan.pddl.reader.reporter import Reporter
from soundplan.pddl.sexpr import Group

_FEATURES = {
    **dict.fromkeys((":task", ":tasks"), "hierarchical tasks (HTN)"),
    ":method": "methods (HTN)",
    ":htn": "task networks (HTN)",
    ":expansion": "action expansions (HTN)",
    ":agent": "multi-agent actions",
    ":private": "private names (multi-agent PDDL)",
    "probabilistic": "probabilistic effects",
    **dict.fromkeys((":goal-reward", "reward"), "rewards (probabilistic PDDL)"),
    "oneof": "non-deterministic effects and states (oneof)",
    "unknown": "unknown facts (conformant planning)",
    **dict.fromkeys((":observe", ":sensor"), "sensing actions"),
    ":axiom": "PDDL 1.2 axioms",
    ":timeless": "PDDL 1.2 timeless facts",
    ":safety": "PDDL 1.2 safety constraints",
    ":extends": "domains that extend others",
    ":domain-variables": "PDDL 1.2 domain variables",
    ":situation": "PDDL 1.2 situations",
}


def refuse_dialect(report: Reporter, group: Group, word: str | None = None) -> None:
    """Call this before reporting that `word`, by default the group's first, is not understood."""
    if feature := _FEATURES.get(word or group.head):
        report.refuse(feature, group, word)
