"""Tree reuse: after a move, what was found below it is the start of the next search."""

from plyground.games.compiling import kernel
from plyground.search.tree import ROOT, Tree, children


@kernel
def keep_subtree(tree: Tree, new_root: int) -> None:
    """Move its nodes to the front. Children lie after their parent, so one pass in order finds them all."""
    size = ROOT
    for index in range(new_root, tree.cursor.size):
        if index == new_root or tree.nodes[index].parent < 0:
            tree.nodes[size] = tree.nodes[index]
            node = tree.nodes[size]
            for child in children(node):
                tree.nodes[child].parent = ~size  # negative until the child has moved too
            if size != ROOT:
                node.parent = ~node.parent
                if tree.nodes[node.parent].first_child == index:
                    tree.nodes[node.parent].first_child = size
            size += 1
    tree.cursor.size = size
