from soundplan import search
from soundplan.modulo.run import Proposals, Run
from soundplan.modulo.strategies.tree import Tree


def beam(run: Run) -> Proposals:
    """Keep the best-rated states of each level (Tree of Thoughts, breadth first)."""
    tree, width = Tree(run), run.options.width
    return tree.explore(lambda: search.beam(tree, tree.rate, width=width, limits=tree.limits))
