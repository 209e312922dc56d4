"""Labelling by people: from a team's clone to spreadsheets, and from those back to labels."""

import csv
import io
import json
import shutil
from collections import Counter
from itertools import islice
from random import Random
from zipfile import ZipFile

import pytest
from openpyxl import Workbook, load_workbook

from tcid.errors import TcidError
from tcid_training.annotation.spreadsheets.agreement import describe_agreement
from tcid_training.annotation.spreadsheets.assignment import iterate_labeller_pairs, read_key
from tcid_training.annotation.spreadsheets.links import find_web_url
from tcid_training.annotation.spreadsheets.reader import Answer, read_answers
from tcid_training.annotation.spreadsheets.writer import CONTRADICTED, EXPLAINS, ID, Entry, write_workbook
from tcid_training.cli import main
from tcid_training.corpus.repositories import open_user_repository
from tcid_training.datasets.labels import read_labels
from tests.support.git import commit_files, run_git

pytestmark = pytest.mark.usefixtures("silent_shipped_model")

PEOPLE = ("ana", "ben", "zoë")
HEADS = [ID, "Description", EXPLAINS, CONTRADICTED]
ROWS = [["p1", 'a "café", b;\tc\nd', "Yes", ""], ["p2", "x", "NO", "y"], ["p3", "x", " n. ", ""], ["p4", "x", "", ""]]
ANSWERS = {"p1": Answer(True), "p2": Answer(False, True), "p3": Answer(False)}
IDS = {"p1", "p2", "p3", "p4"}


def box(name):
    """A file whose third line has the title of its second."""
    test = "it('returns the {0} of the {2}', () => {{ expect({2}.{1}).toBe(1); }});\n"
    words = [("width", "width"), ("width", "height"), ("left", "left"), ("right", "right")]
    return f"describe('{name}', () => {{\n{''.join(test.format(*each, name) for each in words)}}});"


def train(directory, *arguments):
    return main([*arguments, f"--work={directory / 'work'}", f"--sheets={directory / 'sheets'}", "--jobs=1"])


def assign(directory, *arguments, people=PEOPLE):
    return train(directory, "assign", *(f"--labeller={name}" for name in people), *arguments)


@pytest.fixture(scope="module")
def assigned(tmp_path_factory, trained_model):
    directory = tmp_path_factory.mktemp("panel")
    files = {f"my tests/{name}.test.js": box(name) for name in ("box", "panel", "card", "table", "menu", "image")}
    copies = {"a.test.js": box("box"), "old/a.test.js": box("frame"), ".tcid.toml": 'ignore = ["old/"]'}
    commit_files(directory / "shop", files | copies)
    run_git(directory / "shop", "remote", "add", "origin", "https://ana:token@git.example.com/acme/shop.git")
    assert assign(directory, f"--add={directory / 'shop'}", "--sample=12", f"--model={trained_model}") == 0
    return directory


@pytest.fixture
def directory(assigned, tmp_path):
    for name in ("sheets", "work"):
        shutil.copytree(assigned / name, tmp_path / name)
    return tmp_path


def rows_of(path):
    heads, *rows = load_workbook(path)["Pairs"].rows
    return [{head.value: cell for head, cell in zip(heads, row, strict=True)} for row in rows]


def fill(directory, answer):
    """Answer in every sheet, given the position of a pair in the key and of the labeller among its two."""
    key = read_key(directory / "sheets")
    answers = {id_: answer(n, side) for n, row in enumerate(key) for side, id_ in enumerate(row["ids"].values())}
    for path in (directory / "sheets").glob("*.xlsx"):
        rows = rows_of(path)
        for row in rows:
            row[EXPLAINS].value, row[CONTRADICTED].value = answers[row[ID].value]
        rows[0][ID].parent.parent.save(path)


def save_csv(path, rows, separator=",", encoding="utf-8", ending="\r\n"):
    csv.writer(text := io.StringIO(), delimiter=separator, lineterminator=ending).writerows(rows)
    path.write_bytes(text.getvalue().encode(encoding))


def save_xlsx(path, rows):
    book = Workbook()
    tab = book.create_sheet("Mine")
    for row in rows:
        tab.append(row)
    book.save(path)


def test_the_mistakes_are_the_top_of_the_ranking_and_copies_and_ignored_files_are_left_out(assigned):
    key = read_key(assigned / "sheets")
    assert Counter((row["drawn"], row["line"] == 3) for row in key) == {("alarm", True): 6, ("low", False): 6}
    assert not any(row["path"].startswith("old/") for row in key)


def test_each_pair_has_two_labellers_and_each_sheet_is_balanced_and_shuffled(assigned):
    key, orders = read_key(assigned / "sheets"), []
    assert {len(row["ids"]) for row in key} == {2}
    for name in PEOPLE:
        ends = {row["ids"][name]: row["drawn"] for row in key if name in row["ids"]}
        orders.append([ends[row[ID].value] for row in rows_of(assigned / f"sheets/{name}.xlsx")])
        assert Counter(orders[-1]) == {"alarm": 4, "low": 4}
    assert len(set(map(tuple, orders))) == 3


def test_a_row_links_to_its_line_and_shows_no_score_or_token(assigned):
    location = next(row for row in read_key(assigned / "sheets") if "ana" in row["ids"] and " " in row["path"])
    (row,) = (row for row in rows_of(assigned / "sheets/ana.xlsx") if row[ID].value == location["ids"]["ana"])
    path = location["path"].replace(" ", "%20")
    address = f"https://git.example.com/acme/shop/blob/{location['commit']}/{path}#L{location['line']}"
    assert row["Where"].hyperlink.target == address
    assert [*row] == [ID, "Where", "Inside", "Description", "Code", EXPLAINS, CONTRADICTED, "Set-up"]
    assert row["Description"].value.startswith("returns the") and "expect(" in row["Code"].value


@pytest.mark.parametrize(
    ("remote", "page"),
    [
        ("git@example.com:acme/shop.git", "https://example.com/acme/shop"),
        ("ssh://git@example.com:2222/acme/shop", "https://example.com/acme/shop"),
        ("https://a:p@ss@example.com:8443/acme/shop.git/", "https://example.com:8443/acme/shop"),
        ("/srv/shop.git", None),
        ("file:///srv/shop.git", None),
        ("C:/src/shop", None),
        (None, None),
    ],
)
def test_a_remote_gives_its_web_address(tmp_path, remote, page):
    commit_files(tmp_path, {"a": ""})
    if remote:
        run_git(tmp_path, "remote", "add", "origin", remote)
    assert find_web_url(open_user_repository(tmp_path)[0], "https://example.org") == page


@pytest.mark.parametrize("people", range(2, 8))
def test_work_is_shared_evenly_and_everybody_meets_everybody(people):
    dealt = list(islice(iterate_labeller_pairs("abcdefg"[:people]), 100))
    loads = Counter(name for labeller_pair in dealt for name in labeller_pair).values()
    assert max(loads) - min(loads) <= 1
    assert len(set(dealt)) == people * (people - 1) // 2


def test_text_never_becomes_a_formula_even_by_way_of_csv(tmp_path):
    texts = [
        "=1+1",
        "+1",
        "-1 if absent",
        "@Override",
        "\t=1",
        "\r=1",
        "#N/A",
        "_x003D_1",
        "\0=\x1b\uffff",
        "=" * 40_000,
    ]
    rows = [{"kind": "test", "path": t, "line": 1, "context": [t], "text": t, "code": t, "hooks": [t]} for t in texts]
    write_workbook(tmp_path / "a.xlsx", [Entry("p1", row | {"tables": []}, None) for row in rows])
    cells = [cell for row in rows_of(tmp_path / "a.xlsx") for cell in row.values() if cell.value]
    assert {cell.data_type for cell in cells} == {"s"}
    assert not any(cell.value.lstrip()[0] in "=+-@_" or len(cell.value) > 32_767 for cell in cells)
    assert b"<f>" not in ZipFile(tmp_path / "a.xlsx").read("xl/worksheets/sheet1.xml")


def test_sheets_are_never_overwritten(directory, capsys):
    fill(directory, lambda *_: ("Yes", None))
    before = (directory / "sheets/ana.xlsx").read_bytes()
    assert assign(directory) == 2
    assert "may hold answers" in capsys.readouterr().err
    assert (directory / "sheets/ana.xlsx").read_bytes() == before


@pytest.mark.parametrize(
    ("people", "option", "cause"),
    [
        (["ana"], "--seed=0", "two or more"),
        (["ana", "Ana"], "--seed=0", "two or more"),
        (["ana", "../ben"], "--seed=0", "not a valid file name"),
        (PEOPLE, "--model=nowhere", "the model is incomplete"),
        (PEOPLE, "--language=java", "fewer than two unlabelled"),
    ],
)
def test_assign_names_what_is_wrong_and_writes_nothing(assigned, tmp_path, capsys, people, option, cause):
    assert assign(tmp_path, f"--add={assigned / 'shop'}", option, people=people) == 2
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "sheets").exists()


def test_agreed_answers_become_labels_and_only_an_agreed_contradiction_is_wrong(directory, capsys):
    yes, wrong, vague, bare, blank = ("Yes", None), ("No", "Yes"), ("No", "No"), ("No", None), (None, None)
    said = [(yes, yes), (wrong, wrong), (vague, vague), (bare, bare), (wrong, vague), (wrong, bare), (yes, wrong)]
    fill(directory, lambda n, side: said[n][side] if n < len(said) else (yes, blank)[side])
    for _ in range(2):
        assert train(directory, "collect", f"--labels={directory / 'labels'}") == 0
    report, (path,) = capsys.readouterr().out, (directory / "labels").iterdir()
    assert "7 of 12 pairs have both answers; agreement 6/7 = 86%, kappa 0.59" in report
    assert "1 disagreement dropped" in report
    labels = read_labels(directory / "labels")
    assert [label.value for label in labels.values()] == [*"CWVXXX"]
    assert [(p.path, p.line) for p in labels] == [
        (row["path"], row["line"]) for row in read_key(directory / "sheets")[:6]
    ]
    assert json.loads(path.read_text().splitlines()[0])["by"] == "people"

    shutil.rmtree(directory / "sheets")
    assert assign(directory, f"--labels={directory / 'labels'}") == 0
    again = {(row["path"], row["line"]) for row in read_key(directory / "sheets")}
    assert again and again.isdisjoint((location.path, location.line) for location in labels)


def test_collect_writes_nothing_without_answers_or_a_key(directory, capsys):
    assert train(directory, "collect", f"--labels={directory / 'labels'}") == 2
    assert "ana answered 0 of 8" in capsys.readouterr().err
    (directory / "sheets/key.jsonl").write_text('{"format": "tcid-sheets", "version": 2}')
    assert train(directory, "collect", f"--labels={directory / 'labels'}") == 2
    assert "is not a key" in capsys.readouterr().err
    assert not any((directory / "labels").iterdir())


def test_kappa_is_cohens():
    counts = {(True, True): 20, (True, False): 5, (False, True): 10, (False, False): 15}
    answers = [(Answer(first), Answer(second)) for (first, second), n in counts.items() for _ in range(n)]
    assert describe_agreement(answers) == "agreement 35/50 = 70%, kappa 0.40"
    assert describe_agreement(answers[:20]).endswith("kappa undefined")


@pytest.mark.parametrize("seed", range(60))
def test_a_sheet_gives_the_same_answers_however_it_was_arranged_and_saved(tmp_path, seed):
    random = Random(seed)
    columns, rows = random.sample(range(5), 5), [[*row, "note"] for row in (HEADS, *ROWS)] + [[""] * 5]
    rows[seed % 2 :] = random.sample(rows[seed % 2 :], len(rows) - seed % 2)
    rows = [["Ana's sheet; round 1"], []] * random.randrange(2) + [[row[n] for n in columns] for row in rows]
    if seed % 5:
        encoding = random.choice(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
        path = tmp_path / random.choice(["ana.csv", "Ana (1).CSV", "ana.txt", "ana.tsv"])
        save_csv(path, rows, random.choice(",;\t"), encoding, random.choice(["\r\n", "\n"]))
    else:
        save_xlsx(tmp_path / "ana.xlsx", rows)
    (tmp_path / "~$ana.xlsx").write_text("a lock")
    assert read_answers(tmp_path, IDS) == ANSWERS


@pytest.mark.parametrize("name", ["ana.csv", "ana.xlsx"])
@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (["p4", "", "yes?", ""], "neither Yes nor No"),
        (["p4", "", 0, ""], "neither Yes nor No"),
        (["p4", "", "No", "maybe"], "neither Yes nor No"),
        (["p4", "", "", "Yes"], "answer the first"),
        (["p4", "", "Yes", "Yes"], "change one"),
        (["", "", "Yes", ""], "not one of this directory's"),
        (["p1", "", "No", ""], "another answer in .*row 3"),
    ],
)
def test_an_ambiguous_answer_is_named_by_file_and_row(tmp_path, name, row, cause):
    (save_csv if name.endswith("csv") else save_xlsx)(tmp_path / name, [[], HEADS, *ROWS[:3], [], row])
    with pytest.raises(TcidError, match=rf"{name}(, tab Mine)?, row 7: .*{cause}"):
        read_answers(tmp_path, IDS)


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("ana.xls", b"\xd0\xcf\x11\xe0", "old format"),
        ("ana.ods", b"PK\x03\x04", "save it as .xlsx or CSV"),
        ("ana.csv", b"p1,Yes", "no row with the headings"),
        ("ana.csv", f"{ID},{EXPLAINS},{EXPLAINS}".encode(), "the same heading"),
    ],
)
def test_a_file_that_cannot_be_read_is_not_passed_over(tmp_path, name, data, cause):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(TcidError, match=f"{name}.*{cause}"):
        read_answers(tmp_path, IDS)
