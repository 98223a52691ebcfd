"""How replies are spelled to a program. Guesses and answers are their labels."""

from fewest.model.errors import printable
from fewest.model.game import Game, Reply


def reply_line(game: Game, reply: Reply) -> str:
    return printable(game._reply_on_the_wire(reply))
