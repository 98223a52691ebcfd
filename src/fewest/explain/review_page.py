"""A reviewed game as a page."""

from dataclasses import asdict

from fewest.explain.play import make_review_row, sum_up_review
from fewest.games.registry import make_game_spec
from fewest.model.game import Game
from fewest.model.objective import Objective
from fewest.model.vocabulary import get_vocabulary
from fewest.play.review import ReviewedMove
from fewest.render.looks import find_look
from fewest.render.templates import render_template


def render_review(game: Game, moves: list[ReviewedMove], objective: Objective) -> str:
    look, words = find_look(make_game_spec(game), game), get_vocabulary(game)
    cards = []
    for number, move in enumerate(moves, 1):
        _, _, counts, best, played, remark = make_review_row(move, objective, words)
        cards.append(
            {
                "guess": move.guess,
                "reply": None if look.kind == "line" and number == 1 else move.reply,
                "grade": move.grade,
                "remark": f"{remark[:1].upper()}{remark[1:]}.",
                "figures": f"{counts} {words.candidates} · best: {best} · played: {played}",
            }
        )
    *notes, verdict = sum_up_review(moves, objective, words)
    return render_template(
        "review.html",
        title=f"{look.title}: a game reviewed",
        rules=look.rules,
        verdict=verdict,
        moves=cards,
        notes=notes,
        data={"look": asdict(look)},
    )
