from soundplan import search
from soundplan.modulo.run import Proposals, Run
from soundplan.modulo.strategies.tree import HOPELESS, Tree


def depth_first(run: Run) -> Proposals:
    """Follow the best-rated step, and back up from a hopeless state (Tree of Thoughts)."""
    tree = Tree(run)
    return tree.explore(
        lambda: search.depth_first(tree, tree.rate, prune_below=HOPELESS, limits=tree.limits)
    )
