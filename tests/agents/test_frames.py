"""`cardlab.play`: the arena's games as a data frame."""

import pytest

import cardlab


def test_the_rows_are_the_games_that_compare_plays():
    agents, terms = ("heuristic", "random", "champion"), {"deals": 6, "seed": 3, "suits": 6}
    games = cardlab.play(*agents, **terms)
    assert games.game.tolist() == list(range(36)) and games.seat.tolist() == [0, 1] * 18
    for match in cardlab.compare(*agents, **terms)["matches"]:
        own = games[(games.agent == match["agent"]) & (games.opponent == match["opponent"])]
        assert (own.result > 0).sum() == match["wins"] and own.margin.mean() == pytest.approx(match["margin"]["mean"])
        assert own.opponent_score.mean() == pytest.approx(match["opponent_score"])


def test_the_moves_are_those_of_the_same_games_from_each_movers_side():
    games, moves = (cardlab.play("champion", "heuristic", deals=2, moves=each) for each in (False, True))
    assert moves.groupby("game").size().tolist() == games.turns.tolist()
    champions = moves[moves.agent == "champion"]
    assert champions.groupby("game").margin.first().tolist() == games.margin.tolist()
    assert moves.groupby(["game", "seat"]).margin.first().sum() == 0
    champion = cardlab.load("champion")
    assert all(champion.act(row.position)["move"] == row.move for row in champions.head(20).itertuples())
    assert moves.move_card.tolist() == [move["card"] for move in moves.move]


def test_in_a_game_for_one_each_agent_plays_the_same_deals():
    def stays(position):
        return "stay"

    moves = cardlab.play(stays, "optimal", deals=50, moves=True)
    first = moves[moves.turn == 0].groupby("agent").position.apply(list)
    assert first["stays"] == first["optimal"] and "opponent" not in moves
    assert set(moves[moves.agent == "stays"].move) == {"stay"}


@pytest.mark.parametrize(
    ("agents", "terms", "message"),
    [
        ((), {}, "needs an agent"),
        (("random",), {"deals": 0}, "deals must"),
        (("champion",), {"game": "casino"}, "plays lostcities"),
    ],
)
def test_a_mistake_is_named(agents, terms, message):
    with pytest.raises(cardlab.CardlabError, match=message):
        cardlab.play(*agents, **terms)
