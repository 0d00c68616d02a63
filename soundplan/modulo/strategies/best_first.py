from soundplan import search
from soundplan.modulo.run import Proposals, Run
from soundplan.modulo.strategies.tree import HOPELESS, Tree


def best_first(run: Run) -> Proposals:
    """Take the state whose parent is rated best, rate it, and expand it (Koh et al.)."""
    tree = Tree(run, batch=False)
    return tree.explore(
        lambda: search.best_first(
            tree, tree.rate, lazy=True, prune_below=HOPELESS, limits=tree.limits
        )
    )
