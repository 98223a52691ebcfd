"""How replies are spelled to a program. Guesses and answers are their labels."""

from fewest.model.extras import get_notation
from fewest.model.game import Game, Reply
from fewest.util.wording import make_printable


def format_reply_line(game: Game, reply: Reply) -> str:
    return make_printable(get_notation(game).label_for_programs(game.reply_label(reply), reply))
