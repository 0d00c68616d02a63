import pytest

from soundplan.prose.reading.definitions import read_definitions

FIRST = "(define (problem first) (:domain d) (:init) (:goal (p)))"
SECOND = FIRST.replace("first", "second")
COMMENTED = FIRST.replace("(:init)", "\n  ; as in (define (problem other))\n  (:init)")
FAULTY = "(define (problem second) (domain d))"


@pytest.mark.parametrize(
    ("reply", "meant"),
    [
        (f"{FIRST}\n; {SECOND}", FIRST),
        (f"{FIRST} ;; or {SECOND}", FIRST),
        (COMMENTED, COMMENTED),
        (f"```pddl\n{FIRST}\n```\n1. `(define (problem first) ...)` gives its name.", FIRST),
        (f"{FIRST}\nThat was wrong; {SECOND}", SECOND),
        (f"{FIRST}\nNo, it is `{SECOND}`.", SECOND),
        (f"{FIRST}\nNo:\n{FAULTY}", FAULTY),
    ],
)
def test_a_comment_or_a_mention_is_not_the_last_definition(reply, meant):
    assert read_definitions(reply, "problem") == (meant,)


def test_a_comment_is_no_second_definition_under_strict_reading():
    assert read_definitions(COMMENTED, "problem", strict=True) == (COMMENTED,)
