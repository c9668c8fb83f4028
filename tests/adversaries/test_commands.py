import json
import math

import pytest
from typer.testing import CliRunner

import ocoverify as ov
from ocoverify.catalogue.confirming import Confirming
from ocoverify.cli import build_app
from ocoverify.limits import OutOfTime

QUICK = ["--effort", "0.02", "--no-program"]


def command(*words):
    return CliRunner().invoke(build_app(), list(map(str, words)), catch_exceptions=False)


@pytest.fixture
def table(tmp_path):
    (tmp_path / "a.csv").write_text("Losses\n\nRound;A;B\n1;0,6;0,8\n2;1;0\n3;0;0,5\n")
    return tmp_path / "a.csv"


@pytest.mark.parametrize("name", ["worst.csv", "worst.npz"])
def test_run_replays_what_attack_wrote(tmp_path, name):
    learner, path = ["OGD", "-p", "eta=D/(G*sqrt(T))"], tmp_path / name
    found = command("attack", *learner, "-T", 16, "--domain", "box:0:2", "--save", path, "--json", *QUICK)
    replay = json.loads(command("run", *learner, path, "-G", 1, "--json").output)
    assert found.exit_code == 0
    assert replay["regret"] == pytest.approx(json.loads(found.output)["regret"])
    assert replay["regret"] <= replay["theorem"]["bound"] + 1e-9 <= 4 * math.sqrt(8)


def test_a_broken_bound_is_saved_short_and_exits_1(tmp_path):
    claim = ["--bound", "G*D*sqrt(T)"]
    result = command("attack", "FTL", "-T", 40, "-d", 1, *claim, "--save", tmp_path / "v.csv", *QUICK)
    assert result.exit_code == 1
    assert ov.load_sequence(tmp_path / "v.csv").T <= 6
    assert command("run", "FTL", tmp_path / "v.csv", *claim).exit_code == 1
    assert command("run", "OGD", tmp_path / "v.csv", "-p", "eta=0.5", *claim).exit_code == 0


def test_the_bound_is_the_theorems(table):
    report = json.loads(command("run", "OGD", table, "-p", "eta=0.5", "--json").output)
    run = ov.play(ov.OGD(0.5), [[0.6, 0.8], [1, 0], [0, 0.5]], ov.Ball(2))
    left_over = sum((run.final_iterate - run.best_comparator) ** 2)
    assert report["regret"] == pytest.approx(run.regret())
    assert report["theorem"]["bound"] == pytest.approx(1 + 2.25 / 4 - left_over)


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (["OptimisticOGD", "-p", "eta=0.1"], "names no theorem"),
        (["OGD", "-p", "eta=0.3/t"], "outside the theorem"),
        (["OGD", "-p", "eta=0.1", "--dynamic", "2"], "not an upper bound on this dynamic regret"),
    ],
)
def test_no_bound_is_reported_where_none_is_proved(table, words, reason):
    result = command("run", words[0], table, *words[1:])
    assert result.exit_code == 0
    assert "no proved bound" in result.output
    assert reason in result.output


def test_a_theorem_with_several_conclusions_gives_the_one_that_applies(table):
    hedge = json.loads(command("run", "Hedge", table, "-p", "eta=0.5", "--json").output)
    assert hedge["theorem"]["bound"] == pytest.approx(math.log(2) / 0.5 + 0.5 * 3 / 2)
    adagrad = json.loads(command("run", "AdaGradNorm", table, "--json").output)
    assert adagrad["theorem"]["bound"] == pytest.approx(2 * math.sqrt(2 * 2.25))


def test_the_domain_suits_the_learner(table):
    assert "Simplex(2)" in command("run", "Hedge", table, "-p", "eta=1").output
    assert "within 3 of the start" in command("run", "VectorKT", table, "--radius", 3).output


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--domain", "cube"], "domain must be"),
        (["--save", "a.txt"], ".npz or .csv"),
        (["--dynamic", "1", "--adaptive"], "at most one"),
        (["--start", "5,5"], "outside the domain"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ov.InputError, match=message):
        command("attack", "FTL", "-T", 5, *options)


def test_a_numbered_header_is_asked_about_and_a_total_is_named(tmp_path):
    (tmp_path / "a.csv").write_text("day,2020,2021\n1-Jan,0.5,0\n2-Jan,0.25,1\nTotal,0.75,1\n")
    words = ["run", "OptimisticOGD", tmp_path / "a.csv", "-p", "eta=0.1"]
    with pytest.raises(ov.InputError, match="--header"):
        command(*words)
    output = command(*words, "--header").output
    assert "2 rounds" in output
    assert "line 4" in output


def test_no_bound_is_reported_whose_hypotheses_were_not_checked(table, monkeypatch):
    def too_slow(self):
        raise OutOfTime

    monkeypatch.setattr(Confirming, "broken_hypothesis", too_slow)
    theorem = json.loads(command("run", "OGD", table, "-p", "eta=0.5", "--json").output)["theorem"]
    assert (theorem["bound"], theorem["holds"]) == (None, None)
    assert "--timeout" in theorem["reason"]
