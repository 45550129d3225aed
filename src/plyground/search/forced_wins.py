"""A short exact search: can either side force a win within a few plies?"""

import numpy as np

from plyground.games.compiling import Ints, entry_point
from plyground.games.position import Position, empty_line
from plyground.games.rules import Line, Rules, moves_at, outcome_at, push


def has_forced_win(position: Position, plies: int) -> bool:
    """Whether one of the sides wins this unfinished game within `plies` plies, whatever the other plays."""
    game = position.game
    line = empty_line(game)
    root = position.copy_into(line)
    moves = np.empty((plies, game.max_moves), np.int64)
    return any(_attacker_wins(game.rules, line, root, attacker, moves) for attacker in (0, 1))


@entry_point
def _attacker_wins(rules: Rules, line: Line, root: int, attacker: int, moves: Ints) -> bool:
    """Whether the attacker, 0 for the side to move at `root` or 1 for the other, can force a win.

    The attacker needs one move that wins, and the defender one that does not lose.
    moves: (plies, max moves), scratch space whose length is the depth of the search
    """
    untried = np.empty(len(moves), np.int64)
    untried[0] = moves_at(rules, line, root, moves[0])
    depth = 0
    while True:
        attacker_moves = depth % 2 == attacker
        wins = not attacker_moves  # the answer if no move is left to try
        if untried[depth] > 0:
            untried[depth] -= 1
            push(rules, line, root + depth, moves[depth, untried[depth]])
            finished, result = outcome_at(rules, line, root + depth + 1)
            if not finished and depth + 1 < len(moves):
                depth += 1
                untried[depth] = moves_at(rules, line, root + depth, moves[depth])
                continue
            wins = finished and result == (-1 if attacker_moves else 1)
            if wins != attacker_moves:
                continue
        depth -= 1
        while depth >= 0 and wins == (depth % 2 == attacker):  # that side has found the move that it needs
            depth -= 1
        if depth < 0:
            return wins
