# Each constant has an entry for each size, from the least.
HEADER: list[str] = ["2"]
CONSISTENT: list[bool] = [False]  # a guess must be a candidate

# The tables below number these labels from 0.
GUESSES: list[list[str]] = [["AB", "BA"]]
SECRETS: list[list[str]] = [["AB", "BA"]]
REPLIES: list[list[str]] = [["0", "2"]]
ANSWERS: list[list[str]] = [[]]

# By guess: its reply for each secret. The row is empty if the guess has an origin.
REPLY_ROWS: list[list[list[int]]] = [[[1, 0], []]]
# By guess: another guess, and the symmetry that turns that one's replies into its own.
ORIGINS: list[list[list[int]]] = [[[], [0, 0]]]
# By symmetry: where each secret goes.
SYMMETRIES: list[list[list[int]]] = [[[1, 0]]]
# By guess, under the hard rule. Later guesses must keep the traits that it shares with the secret.
TRAITS: list[list[list[int]]] = [[]]
# By secret: the guess that names it.
OWN_GUESSES: list[list[int]] = [[0, 1]]
# By secret: its ending. Secrets that share an ending need not be told apart.
ENDINGS: list[list[int]] = [[0, 1]]
# By ending: the answers that are right.
RIGHT_ANSWERS: list[list[list[int]]] = [[]]
