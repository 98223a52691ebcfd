# Each constant has an entry for each size, from the least.
HEADER: list[str] = [""]

# The tables below number these labels, and the positions, from 0.
GUESSES: list[list[str]] = [["1"]]
REPLIES: list[list[str]] = [["breaks", "survives"]]
ANSWERS: list[list[str]] = [["0", "1"]]

# A move is a position and a guess that is legal there.
MOVE_POSITIONS: list[list[int]] = [[0]]
MOVE_GUESSES: list[list[int]] = [[0]]
# By move: its replies, and the position that each leads to.
MOVE_REPLIES: list[list[list[int]]] = [[[0, 1]]]
MOVE_PARTS: list[list[list[int]]] = [[[1, 2]]]

# By position: its ending, counted from 1, or 0 if the game goes on.
ENDINGS: list[list[int]] = [[0, 1, 2]]
# By position: the number of its candidates.
COUNTS: list[list[int]] = [[2, 1, 1]]
# By ending: the answers that are right.
RIGHT_ANSWERS: list[list[list[int]]] = [[[0], [1]]]
