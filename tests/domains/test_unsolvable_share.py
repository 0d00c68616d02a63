import pytest

from soundplan import InputError
from soundplan.domains import generate
from soundplan.evaluation import evaluate
from soundplan.planner import find_plan


def mixed(count, share, seed=0):
    return generate("gripper", size=(3, 4), count=count, seed=seed, unsolvable_share=share)


@pytest.mark.parametrize(("share", "hopeless"), [(0, 0), (0.3, 3), (0.5, 5), (1, 10)])
def test_the_share_has_no_plan_and_the_rest_have_optimal_ones(share, hopeless):
    suite = mixed(10, share)
    found = {name for name in suite.problems if find_plan(suite.task(name)).plan is None}
    assert (found, len(found), len(suite.optimal)) == (suite.unsolvable, hopeless, 10 - hopeless)


def test_neither_a_name_nor_a_size_tells_and_a_larger_count_only_adds():
    few, many = (
        generate("gripper", size=(3, 4), count=count, unsolvable_share=0.5, optimal=False)
        for count in (7, 80)
    )
    assert few.problems.items() <= many.problems.items()
    assert sum(name.startswith("p3") for name in many.unsolvable) == 20
    assert 10 <= sum(int(name[-1]) % 2 for name in many.unsolvable) <= 30


@pytest.mark.parametrize(
    "options",
    [
        {"unsolvable_share": 25},
        {"unsolvable_share": float("nan")},
        {"unsolvable_share": 0.5, "unsolvable": True},
        {"unsolvable_share": 0.5, "length": 6},
    ],
)
def test_a_share_that_cannot_be_given_is_refused(options):
    with pytest.raises(InputError, match="unsolvable"):
        generate("gripper", size=3, **options)


def test_the_report_gives_false_and_missed_claims_apart(tmp_path):
    models = {"never": "baseline:random", "always": lambda messages: "There is no plan."}
    report = evaluate(mixed(10, 0.3), models, store=tmp_path / "s.db", strategies="once")
    found = [(cell.unsolvable, cell.false_claims, cell.missed_claims) for cell in report.cells]
    assert found == [(3, 0, 3), (3, 7, 0)]
    assert "100.0% (7/7)     0.0% (0/3)" in str(report)
