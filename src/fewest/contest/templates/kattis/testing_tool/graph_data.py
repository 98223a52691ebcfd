TITLE = "Eggs"
MAX_GUESSES = 1
CONFIRM = False  # the secret must be guessed, not only known
HEADER = ""
SECRET_COUNT = 2
SAMPLE_SECRET = 1  # counted from 1

# The tables below number these labels, and the positions, from 0.
GUESSES: list[str] = ["1"]
REPLIES: list[str] = ["breaks", "survives"]
ANSWERS: list[str] = ["0", "1"]

# A move is a position and a guess that is legal there.
MOVE_POSITIONS: list[int] = [0]
MOVE_GUESSES: list[int] = [0]
# By move: its replies, and the position that each leads to.
MOVE_REPLIES: list[list[int]] = [[0, 1]]
MOVE_PARTS: list[list[int]] = [[1, 2]]

# By position: its ending, counted from 1, or 0 if the game goes on.
ENDINGS: list[int] = [0, 1, 2]
# By position: the number of its candidates.
COUNTS: list[int] = [2, 1, 1]
# By ending: the answers that are right.
RIGHT_ANSWERS: list[list[int]] = [[0], [1]]
