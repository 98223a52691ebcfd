MAX_GAMES = 1  # in a test case. If it is over 1, the program is told their number.
# By subtask, where 0 is the whole problem: the least size and the greatest.
SIZES: list[list[int]] = [[0, 0]]
# By subtask: a size and the limit on guesses from that size on, then the next such pair.
LIMITS: list[list[int]] = [[0, 2]]
# By size, from the least. It is empty if each size is the number of its secrets.
SECRET_COUNTS: list[int] = [2]
