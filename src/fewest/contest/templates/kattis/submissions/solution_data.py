ABOUT = "Plays a strategy whose worst case is the least possible."
REPEATS = 0  # the times that the first guess is wasted
# A step is the line to write, then each reply and the step that it leads to, with tabs between.
STEPS: list[bytes] = [b"? AB\t0\t1\t2\t3", b"? BA\t2\t2", b"", b""]
