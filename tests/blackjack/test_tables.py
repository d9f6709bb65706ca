"""Q-tables as programs keep and save them. Each holds the textbook chart, so any misreading changes its value."""

import collections
import io
import itertools
import json
import os
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.io
import yaml
from hypothesis import given
from hypothesis import strategies as st

import cardlab
from cardlab.agents.trained import files
from cardlab.agents.trained.table import TableAgent
from cardlab.games.blackjack import Blackjack, hands, views
from cardlab.grading.reader.reading import read_chart
from tests.blackjack.strategies import DEALERS, HARD, SOFT, STAY_FROM_15, TEXTBOOK, letter
from tests.helpers import DATA

STATES = [(t, d, s) for t, d, s in itertools.product(range(4, 22), range(1, 11), (False, True)) if t >= 12 or not s]
HITS = {state: int(letter(*state) == "H") for state in STATES}
Q = {state: [-0.5, -0.25] if hits else [0.125, -0.75] for state, hits in HITS.items()}
WORDS = ("stick", "hit")
ARRAY = np.zeros((32, 11, 2, 2))
for (total, dealer, soft), values in Q.items():
    ARRAY[total, dealer, int(soft)] = values
FRAME = pd.DataFrame(
    [(*s, *v) for s, v in Q.items()], columns=["player_sum", "dealer_card", "usable_ace", "stay", "hit"]
)
LONG = FRAME.melt(list(FRAME.columns[:3]), var_name="action", value_name="q_value")
BY_CARDS = {
    (tuple(np.repeat(hands.POINTS, hands.COUNTS[hand]).tolist()), dealer): Q[
        hands.TOTAL[hand], dealer, hands.SOFT[hand]
    ]
    for hand in np.flatnonzero((hands.SIZE >= 2) & (hands.COUNTS.max(axis=1) <= 4))
    for dealer in range(1, 11)
}
CHARTS = {"hard": HARD, "soft": SOFT}
State = collections.namedtuple("State", "player dealer usable")


def nested(leaf):
    table = {}
    for state in STATES:
        table.setdefault(state[0], {}).setdefault(state[1], {})[state[2]] = leaf(state)
    return table


IN_MEMORY = {
    "dict of lists": Q,
    "defaultdict of arrays, with bust states": collections.defaultdict(
        list, {state: np.array(values) for state, values in Q.items()} | {(31, 4, False): np.zeros(2)}
    ),
    "numpy keys": {tuple(np.array(state)): values for state, values in Q.items()},
    "named tuples": {State(*state): values for state, values in Q.items()},
    "cardlab's order": {(t, int(s), d): values for (t, d, s), values in Q.items()},
    "dealer first, ace as 11": {(d if d > 1 else 11, t, s): values for (t, d, s), values in Q.items()},
    "dict of named values": {state: {"hit": hit, "stand": stay} for state, (stay, hit) in Q.items()},
    "dict of numbered values": {state: dict(enumerate(values)) for state, values in Q.items()},
    "state and action as key": {(s, a): v for s, values in Q.items() for a, v in enumerate(values)},
    "flat key with a word": {(*s, WORDS[a]): v for s, values in Q.items() for a, v in enumerate(values)},
    "policy of numbers": HITS,
    "policy of truth values": {state: bool(hits) for state, hits in HITS.items()},
    "policy of chances": {state: [1.0 - hits, float(hits)] for state, hits in HITS.items()},
    "policy of words": {state: WORDS[hits] for state, hits in HITS.items()},
    "nested values": nested(Q.get),
    "nested chart": {
        kind: {t: dict(zip(DEALERS, moves, strict=True)) for t, moves in rows.items()} for kind, rows in CHARTS.items()
    },
    "chart of lists": {f"{kind}Totals": {t: list(moves) for t, moves in rows.items()} for kind, rows in CHARTS.items()},
    "gymnasium's array": ARRAY,
    "array, ace before dealer": ARRAY[:22].transpose(0, 2, 1, 3),
    "array, dealer first": ARRAY.transpose(1, 0, 2, 3),
    "array, untrained under 12": ARRAY * (np.arange(32) >= 12)[:, None, None, None],
    "the textbook's array": ARRAY[12:22, 1:],
    "array of moves, ace as 11": np.concatenate([0 * ARRAY[:, :2], ARRAY[:, 2:], ARRAY[:, 1:2]], 1).argmax(axis=-1),
    "array of moves": ARRAY.argmax(axis=-1),
    "an array for each kind": {"no_usable_ace": ARRAY[:, :, 0].argmax(-1), "usable_ace": ARRAY[:, :, 1].argmax(-1)},
    "matrix with its states": FRAME.to_numpy(float),
    "frame": FRAME,
    "frame, sorted": FRAME.sort_values("hit"),
    "frame, indexed": FRAME.set_index(list(FRAME.columns[:3])),
    "frame from a dict": pd.DataFrame(Q),
    "frame from a dict, turned": pd.DataFrame(Q).T,
    "frame without titles": pd.DataFrame(FRAME.to_numpy()),
    "frame, a row for each action": LONG,
    "series": pd.Series(HITS),
    "frame as a chart": pd.DataFrame({f"{k} {t}": list(m) for k, r in CHARTS.items() for t, m in r.items()}, DEALERS).T,
    "records": FRAME.to_dict("records"),
}


@pytest.mark.parametrize("name", IN_MEMORY)
def test_a_table_in_memory(name):
    assert cardlab.grade(IN_MEMORY[name])["exact_value"] == pytest.approx(TEXTBOOK, abs=1e-9)


def saved(save, *arguments, **options):
    save(file := io.BytesIO(), *arguments, **options)
    return file.getvalue()


def keyed(form):
    return json.dumps({form.format(t, d, s, int(s)): values for (t, d, s), values in Q.items()})


FILES = {
    "underscores.json": keyed("{0}_{1}_{3}"),
    "dashes.json": keyed("{0}-{1}-{2}"),
    "commas.json": keyed("{0},{1},{2}"),
    "numpy_keys.json": keyed("(np.int64({0}), np.int64({1}), np.{2}_)"),
    "fields.json": keyed("State(total={0}, dealer={1}, ace={2})"),
    "wrapped.json": json.dumps({"episodes": 9, "rewards": [1, -1], "q_table": {str(s): v for s, v in Q.items()}}),
    "nested.json": json.dumps(nested(Q.get)),
    "array.json": json.dumps(ARRAY.tolist()),
    "pairs.json": json.dumps(list(Q.items())),
    "records.json": json.dumps([{"q_values": values, "state": state} for state, values in Q.items()]),
    "frame.json": FRAME.to_json(),
    "split.json": FRAME.to_json(orient="split"),
    "by_move.json": FRAME.set_index(list(FRAME.columns[:3])).to_json(),
    "chart.yaml": yaml.dump(CHARTS),
    "printed.txt": str(IN_MEMORY["defaultdict of arrays, with bust states"]),
    "unquoted.csv": "state,stay,hit\n" + "".join(f"{state},{stay},{hit}\n" for state, (stay, hit) in Q.items()),
    "listed.csv": "state,q_values\n" + "".join(f'"{state}",{np.array(values)}\n' for state, values in Q.items()),
    "items.csv": pd.DataFrame([(state, np.array(values)) for state, values in Q.items()]).to_csv(),
    "remark.csv": FRAME.assign(**{"": ["check this", *[""] * (len(Q) - 1)]}).to_csv(index=False),
    "versus.json": json.dumps({f"{'soft' if s else 'hard'}_{t}_vs_{d}": letter(t, d, s) for t, d, s in STATES}),
    "backwards.csv": FRAME.rename(columns={"stay": "q0", "hit": "q1"}).iloc[:, ::-1].to_csv(index=False),
    "pivot.csv": pd.Series(HITS).rename_axis(["total", "dealer", "usable_ace"]).unstack("dealer").to_csv(),
    "printed_frame.txt": FRAME.to_string(),
    "printed_lines.txt": "".join(f"{state}: {np.array(values)}\n" for state, values in Q.items()),
    "no_header.csv": FRAME.to_csv(header=False, index=False),
    "only_an_index.csv": pd.DataFrame(FRAME.to_numpy()).to_csv(),
    "turned.csv": pd.DataFrame(Q).T.to_csv(),
    "numbered.csv": FRAME.rename(columns={"stay": "Q0", "hit": "Q1", "usable_ace": "ace"}).to_csv(),
    "long.csv": LONG.replace({"action": {"stay": 0, "hit": 1}}).to_csv(sep=";", decimal=","),
    "legend.csv": "0 = hit; 1 = stand\ntotal,dealer,soft,action\n"
    + "".join(f"{t},{d},{s},{1 - hits}\n" for (t, d, s), hits in HITS.items()),
    "sections.csv": "".join(
        f"{title}\n{FRAME[FRAME.usable_ace == soft].drop(columns='usable_ace').to_csv(index=False)}"
        for title, soft in (("No usable ace", False), ("Usable ace", True))
    ),
    "labels.csv": "hand,upcard,move\n"
    + "".join(f"{f'A{t - 11}' if s else t},{d},{letter(t, d, s)}\n" for t, d, s in STATES if (t, s) != (12, True)),
    "table.md": "# Q after training\n\n" + FRAME.to_markdown(index=False),
    "savetxt.txt": saved(np.savetxt, FRAME.to_numpy(float)),
    "frame.xlsx": saved(FRAME.to_excel, engine="openpyxl"),
    "records.npy": saved(np.save, FRAME.to_records(index=False)),
    "several.npz": saved(np.savez_compressed, Q=ARRAY, N=np.ones_like(ARRAY)),
}


def put(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


@pytest.mark.parametrize("name", FILES)
def test_a_saved_table(name):
    assert cardlab.grade(put(name, FILES[name]))["exact_value"] == pytest.approx(TEXTBOOK, abs=1e-9)


def test_memory_and_files_get_the_same_notes():
    assert cardlab.grade(Q) == cardlab.grade(DATA / "strategies" / "tuple_keys.json")
    assert cardlab.grade(ARRAY) == cardlab.grade(DATA / "strategies" / "gym_array.npy")


@pytest.mark.parametrize(
    ("table", "columns"),
    [
        ({state: values[::-1] for state, values in Q.items()}, "hit,stay"),
        ({state: 1 + hits for state, hits in HITS.items()}, ["stay", "hit"]),
        ({(t, d, not s): values for (t, d, s), values in Q.items()}, "total,dealer,hard"),
        (ARRAY[12:22, 1:].transpose(1, 0, 2, 3), "dealer,total,soft,stay,hit"),
        (ARRAY[12:22, 1:].transpose(3, 2, 0, 1)[::-1], "hit,stay,soft,total,dealer"),
        (np.roll(ARRAY[12:22, 1:], -1, axis=1), ",".join(DEALERS)),
        (np.concatenate([ARRAY, ARRAY[..., :1] - 1], axis=-1), "stay,hit,double"),
    ],
)
def test_columns_gives_another_order(table, columns):
    assert cardlab.grade(table, columns=columns)["exact_value"] == pytest.approx(TEXTBOOK, abs=1e-9)


def test_matlab_counts_from_one_and_has_no_usual_order(grade):
    by_total = np.array([[0.1, 0.2] if total < 15 else [0.2, 0.1] for total in range(1, 31)])
    scipy.io.savemat("q.mat", {"Q": ARRAY[1:, 1:], "simple": by_total, "alpha": 0.1})
    assert "--columns stay,hit" in grade("q.mat")
    assert grade("q.mat", "--columns", "stay,hit")["exact_value"] == pytest.approx(TEXTBOOK, abs=1e-9)
    result = grade("q.mat", "--columns", "stay,hit", "--sheet", "simple")
    assert result["exact_value"] == pytest.approx(STAY_FROM_15, abs=1e-9)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({state: max(values) for state, values in Q.items()}, "one value for each state"),
        ({(t, d, int(s)): max(values) for (t, d, s), values in Q.items()}, "one value for each state"),
        (ARRAY.max(axis=-1), "one value for each state"),
        (ARRAY.reshape(-1, 2), "an index and no total"),
        (dict(enumerate(Q.values())), "an index and no total"),
        ({(t, d - 1, s): values for (t, d, s), values in Q.items()}, "--columns"),
        (ARRAY[12:22], "does not say what each axis is"),
        ({"first": ARRAY, "second": ARRAY}, "--sheet"),
        ({}, "empty"),
        (7, "not 7"),
    ],
)
def test_a_table_that_cannot_be_read_for_sure_is_refused(table, message):
    with pytest.raises(cardlab.CardlabError, match=message):
        cardlab.grade(table)


BY_TOTAL = {total: [0.1, 0.2 * (total < 15)] for total in range(1, 22)}


@pytest.mark.parametrize(
    "table",
    [
        {(total,): values for total, values in BY_TOTAL.items()},
        {f"{total},{dealer}": values for total, values in BY_TOTAL.items() for dealer in range(1, 11)},
        "# name: Q\n# type: matrix\n# rows: 21\n# columns: 2\n" + "".join(f" {s} {h}\n" for s, h in BY_TOTAL.values()),
    ],
    ids=["tuples of one", "commas that are no decimal points", "octave"],
)
def test_a_table_without_soft_hands(table):
    result = cardlab.grade(put("q.mat", table) if isinstance(table, str) else table, columns="stay,hit")
    assert result["exact_value"] == pytest.approx(STAY_FROM_15, abs=1e-9)


def test_only_rare_states_may_be_missing():
    states = views.view("total_aces_dealer").keys.tolist()
    table = {(t, aces, d + 1): [-0.5, 0.1] if t < 15 else [0.1, -0.5] for t, aces, d in states if aces < 4 + (t > 14)}
    result = cardlab.grade(table)
    assert STAY_FROM_15 - 1e-5 < result["exact_value"] < STAY_FROM_15 and "states have no row" in str(result["notes"])
    with pytest.raises(cardlab.CardlabError, match="no values for total 12, aces 1"):
        cardlab.grade({state: values for state, values in table.items() if state[1] != 1})


class Trap:
    def __reduce__(self):
        return os.mkdir, ("unpickled",)


@pytest.mark.parametrize("save", [lambda file, q: pickle.dump(q, file), np.save, np.savez])
def test_nothing_is_unpickled_and_the_export_line_works(grade, save):
    message = grade(put("table", saved(save, {"Q": Trap()})))
    assert not Path("unpickled").exists()
    line = message[message.index("json.dump") : message.index(" for a dict")]
    with pytest.warns(ResourceWarning):
        exec(line, {"json": json, "np": np, "Q": Q})
    assert grade("q.json")["exact_value"] == pytest.approx(TEXTBOOK, abs=1e-9)


@pytest.mark.parametrize("state", [state for state in views.PARTS if state != "cards"])
def test_an_agent_its_frame_and_its_file_are_worth_the_same(state):
    game = Blackjack.from_options({"state": state, "decks": 2})
    agent = TableAgent(game, np.random.default_rng(0).normal(size=(len(views.view(state).keys), 2)))
    files.save(agent, Path("mine.npz"))
    result = cardlab.grade(agent)
    assert result["rules"]["decks"] == 2 and cardlab.grade("mine.npz") == result
    assert cardlab.grade(agent.to_frame(), decks=2)["exact_value"] == result["exact_value"]


KEYS = st.sampled_from(
    ["hard", "soft", "Q", "hit", "stay", "action", "total", "state", "data", "columns", "A", "16", ""]
)
CELLS = KEYS | st.sampled_from(
    [0, 1, 10, 16, -0.5, float("nan"), float("inf"), None, True, "H", "P", "8,8", "(4, 1, 0)"]
)
ANYTHING = st.recursive(CELLS, lambda inner: st.lists(inner, max_size=4) | st.dictionaries(CELLS, inner, max_size=4))


@given(
    ANYTHING | st.lists(st.lists(CELLS, min_size=3, max_size=3)), st.sampled_from([None, "stay,hit", "total,action"])
)
def test_nonsense_gets_a_message(table, columns):
    with pytest.raises(cardlab.CardlabError):
        read_chart(table, columns=columns)


@pytest.mark.slow
def test_a_table_of_exact_cards_is_read_but_is_no_chart_if_its_totals_disagree():
    assert cardlab.grade(BY_CARDS)["exact_value"] == pytest.approx(TEXTBOOK, abs=1e-9)
    with pytest.raises(cardlab.CardlabError, match="hard 16 against 10 in several ways"):
        read_chart(BY_CARDS | {((4, 5, 7), 10): [1.5, 0.5]})


def test_a_table_with_a_row_for_each_set_of_legal_moves():
    rows = [(*state, "stay hit", *values, None, None) for state, values in Q.items()]
    rows += [
        (11, 6, False, "stay hit double", 0.1, 0.2, 0.4, None),
        (16, 6, False, "stay hit split", 0.1, 0.0, None, 0.3),
    ]
    frame = pd.DataFrame(rows, columns=["total", "dealer", "soft", "legal", "stay", "hit", "double", "split"])
    assert read_chart(frame).cells == read_chart(CHARTS).cells | {("hard", 11, 5): "Dh", ("pair", 7, 5): "P"}
