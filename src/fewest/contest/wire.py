"""How replies are spelled to a program. Guesses and answers are their labels."""

from fewest.core.game import Game, Reply
from fewest.util.errors import make_printable


def format_reply_line(game: Game, reply: Reply) -> str:
    return make_printable(game._reply_on_the_wire(reply))
