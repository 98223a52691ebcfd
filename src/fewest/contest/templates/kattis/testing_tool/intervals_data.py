TITLE = "Hotter Colder"
MAX_GUESSES = 2
CONFIRM = False  # the secret must be guessed, not only known
HEADER = "3"
SECRET_COUNT = 3
SAMPLE_SECRET = 1  # counted from 1
N = 3  # secrets and guesses run from 1 to N
