"""Go played slowly on whole boards, sharing no code with the bitboards. A board is a string of 81 of X, O and `.`."""

NEIGHBOURS = [
    [
        9 * r + c
        for r, c in ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1))
        if 0 <= r < 9 > c >= 0
    ]
    for row in range(9)
    for column in range(9)
]


def region(board, point):
    """The connected points with the same mark, and the points around them."""
    inside, around, waiting = {point}, set(), [point]
    while waiting:
        for other in NEIGHBOURS[waiting.pop()]:
            if board[other] != board[point]:
                around.add(other)
            elif other not in inside:
                inside.add(other)
                waiting.append(other)
    return inside, around


def liberties(board, point):
    return sum(board[other] == "." for other in region(board, point)[1])


def after(board, point, mark):
    """None for an occupied point or a suicide."""
    if board[point] != ".":
        return None
    marks = [*board[:point], mark, *board[point + 1 :]]
    for other in NEIGHBOURS[point]:
        if marks[other] not in (".", mark) and liberties(marks, other) == 0:
            for stone in region(marks, other)[0]:
                marks[stone] = "."
    return "".join(marks) if liberties(marks, point) else None


def blacks_area_lead(board):
    owners = [
        {mark} if mark != "." else {board[at] for at in region(board, point)[1]} for point, mark in enumerate(board)
    ]
    return owners.count({"X"}) - owners.count({"O"})


def board_of(position):
    return "".join(mark for mark in position.game.draw(position.state) if mark in "XO.")
