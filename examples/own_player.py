"""Play a match with a player of your own. In a command it is `own_player.py:greedy`."""

import plyground


def wins(position, move):
    return position.after(move).winner == position.side


def greedy(position, rng):
    """Win at once if possible. Otherwise, play a random move that does not let the opponent win at once."""
    safe = []
    for move in position.legal_moves:
        if wins(position, move):
            return move
        after = position.after(move)
        if not any(wins(after, reply) for reply in after.legal_moves):
            safe.append(move)
    return rng.choice(safe or position.legal_moves)


if __name__ == "__main__":
    print(plyground.match("connect4", greedy, "random", games=40))
