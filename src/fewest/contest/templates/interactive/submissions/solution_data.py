ABOUT = "Plays a strategy whose worst case is the least possible."
REPEATS = 0  # the times that the first guess is wasted
MAX_GAMES = 1  # if it is over 1, the first line is the number of games
# A step is the line to write, then each reply and the step that it leads to, with tabs between.
# Step 0 writes nothing, and its replies are the games' first lines.
STEPS: list[bytes] = [b"\t2\t1", b"? AB\t0\t2\t2\t4", b"? BA\t2\t3", b"", b""]
