from soundplan.modulo.run import Proposals, Run
from soundplan.modulo.strategies.lessons import REFLECT
from soundplan.modulo.strategies.tree import Tree
from soundplan.pddl import Step
from soundplan.prose.writing.statement import paragraphs
from soundplan.search import UCT
from soundplan.verifier import State

_TRUST = 0.5  # the weight of the model's rating, against that of its self-consistency


def uct(run: Run) -> Proposals:
    """Monte Carlo tree search, in which each failed trajectory leaves a reflection (LATS)."""
    tree = Tree(run, votes=True)

    def value(state: State) -> float:
        return _TRUST * (tree.rate(state) or 0) + (1 - _TRUST) * tree.support[state]

    def reflect(path: tuple[Step, ...], state: State) -> float:
        failed = f"This attempt did not reach the goal:\n{run.view.write(path)}"
        request = paragraphs(failed, run.states.show(state), REFLECT)
        tree.lessons.reflect(run, run.question.messages(request), otherwise=failed)
        tree.forget()
        return 0

    return tree.explore(UCT(tree, value, rollout=True, on_failure=reflect, limits=tree.limits).run)
