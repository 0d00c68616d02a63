"""The :requirements flags. They never change what a task means, so faults here only warn."""

from collections.abc import Iterable

from soundplan.pddl.reader.reporter import Reporter, recovering
from soundplan.pddl.sexpr import Group
from soundplan.wording import did_you_mean, quote

_QUANTIFIERS = (":existential-preconditions", ":universal-preconditions")
_ADL = (":typing", ":negative-preconditions", ":disjunctive-preconditions", ":equality")
_IMPLIES = {
    ":adl": (*_ADL, *_QUANTIFIERS, ":conditional-effects"),
    ":ucpop": (*_ADL, *_QUANTIFIERS, ":conditional-effects"),
    ":quantified-preconditions": _QUANTIFIERS,
    ":disjunctive-preconditions": (":negative-preconditions",),
    ":fluents": (":object-fluents", ":numeric-fluents", ":action-costs"),
    ":numeric-fluents": (":action-costs",),
    ":durative-actions": (":action-costs",),  # durations may come from functions
    ":time": (":continuous-effects",),
    ":timed-initial-fluents": (":timed-initial-literals", ":durative-actions", ":action-costs"),
    ":timed-initial-literals": (":durative-actions", ":action-costs"),
}
_KNOWN = {
    *_IMPLIES,
    *(flag for flags in _IMPLIES.values() for flag in flags),
    *(":strips", ":derived-predicates", ":duration-inequalities", ":preferences", ":constraints"),
    *(":goal-utilities", ":domain-axioms", ":object-fluents"),
}


def read_requirements(report: Reporter, sections: list[Group]) -> tuple[str, ...]:
    flags = []
    for section in sections:
        for item in section[1:]:
            with recovering:
                flag = report.word(item, section, "a requirement such as :strips")
                if flag not in _KNOWN:
                    hint = did_you_mean(flag, sorted(_KNOWN))
                    report.warn(f"unknown requirement {quote(flag)}{hint}", section, flag)
                flags.append(flag)
    return tuple(dict.fromkeys(flags))


def warn_of_missing(report: Reporter, declared: Iterable[str]) -> None:
    granted = {flag for given in declared for flag in (given, *_IMPLIES.get(given, ()))}
    for flag, group in report.needs.items():
        if flag not in granted:
            report.warn(f"this needs {flag}; add it to :requirements", group)
