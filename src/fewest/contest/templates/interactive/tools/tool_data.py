TITLE = "Tower"
SAMPLE = "secret 1\n"
CONFIRM = True  # the secret must be guessed, not only known
