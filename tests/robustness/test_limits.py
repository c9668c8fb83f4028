"""Input past a limit is refused with a clear error, in a process that has little memory and CPU time."""

import json
import subprocess
import sys

import pytest

import ocoverify as ov
from ocoverify import limits

pytest.importorskip("resource")

TOWER, BRACKETS = "9**9**9**9 > 0", "(" * 5000 + "x" + ")" * 5000 + " > 0"
POWER = "(" + " + ".join(f"a{i}" for i in range(40)) + ")**500 >= -1"
MACRO = r"\def\a{\a\a} \a"
CALLS = {
    "tower": (f"ov.check({TOWER!r})", "exponent"),
    "brackets": (f"ov.check({BRACKETS!r})", "nested"),
    "power of a sum": (f"ov.check({POWER!r})", "expanding"),
    "length": ("ov.check('x + ' * 10**5 + 'x > 0')", "longer than"),
    "numeral": ("ov.check('x > 1e99999')", "digits"),
    "hypotheses": ("ov.check('x > 0', ['x > 1'] * 10**5)", "formulas"),
    "macro": (f"ov.read_latex({MACRO!r})", "macro"),
    "tower in LaTeX": ("ov.read_latex('9^{9^{9^9}}')", "exponent"),
    "power in a bound": ("ov.regret_bound(ogd, claim='(T + 2)**5000')", "power"),
    "tower in a bound": ("ov.regret_bound(ogd, claim='T**T**T')", "too large"),
    "tower in an attack": ("ov.attack(ogd, ov.Ball(2), 9, bound='T**T**T**T')", "too large"),
    "sum in an attack": ("ov.attack(ogd, ov.Ball(2), 9, bound='Sum(1/s, (s, 1, T**T))')", "terms"),
    "terms": ("ov.evaluate(ov.read_claim('Sum(1/t, (t, 1, 10**9)) < 9')[0], {})", "terms"),
    "worst case": ("ov.worst_case(ogd, 10**9)", "at most"),
    "long chain": ("ov.worst_case(ogd, 10**6)", "max_memory"),
    "long dense program": ("ov.worst_case(ov.FTRL(0.1), 50_000)", "max_memory"),
    "attack": ("ov.attack(ogd, ov.Ball(2), 10**9)", "at most"),
    "construction": ("ov.constructions.alternating(ogd, ov.Ball(2), 10**9)", "at most"),
    "game": ("ov.games.two_experts(10**9)", "at most"),
    "sweep": ("ov.sweep(print, T=range(10**9))", "cells"),
    **{kind: (f"ov.{kind}(10**9)", "dimension") for kind in ("Ball", "Box", "Simplex", "Reals")},
    "matrix": ("ov.play(ov.ONS(1), [[1] * 10**5], ov.Ball(10**5))", "dense matrix"),
    "certificate": ("ov.verify('huge.json')", "larger than"),
    "table": ("ov.load_sequence('huge.csv')", "200 MB"),
    "paper": ("ov.derive_file('huge.tex')", "longer than"),
}
COMMANDS = {
    "prove a tower": (["prove", TOWER], "exponent"),
    "prove brackets": (["prove", BRACKETS], "nested"),
    "prove a power": (["prove", POWER], "expanding"),
    "verify": (["verify", "huge.json"], "larger than"),
    "check": (["check", "huge.tex"], "longer than"),
    "run": (["run", "FTL", "huge.csv"], "200 MB"),
    "worst-case": (["worst-case", "FTL", "-T", str(10**9)], "at most"),
    "attack on many rounds": (["attack", "FTL", "-T", str(10**9)], "at most"),
    "a tower as parameter": (["regret-bound", "OGD", "-p", "eta=9**9**9**9"], "exponent"),
}
PROGRAM = """
import contextlib, io, json, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
import ocoverify as ov
from ocoverify.cli import main
calls, commands = json.load(sys.stdin)
ogd, said = ov.OGD(0.1), {}
for name, (call, _) in calls.items():
    try:
        eval(call)
    except ov.InputError as error:
        said[name] = str(error)
for name, (words, _) in commands.items():
    sys.argv[1:] = words
    with contextlib.redirect_stderr(io.StringIO()) as error:
        try:
            main()
        except SystemExit as stop:
            said[name] = error.getvalue() if stop.code else ""
print(json.dumps(said))
"""


@pytest.fixture(scope="module")
def refusals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    files = [folder / f"huge.{suffix}" for suffix in ("json", "csv", "tex")]
    for path in files:
        with path.open("wb") as file:
            file.truncate(3 * 10**9)  # sparse, so it takes no room
    one_thread = "import os; os.environ['OPENBLAS_NUM_THREADS'] = '1'"  # each thread reserves memory
    done = subprocess.run(
        [sys.executable, "-c", one_thread + PROGRAM],
        input=json.dumps([CALLS, COMMANDS]),
        cwd=folder,
        capture_output=True,
        text=True,
    )
    for path in files:
        path.unlink()
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


@pytest.mark.parametrize("name", CALLS | COMMANDS)
def test_the_refusal_names_the_limit(name, refusals):
    assert (CALLS | COMMANDS)[name][1] in refusals[name]


def test_reading_many_hypotheses_heeds_the_time_limit():
    with pytest.raises(limits.OutOfTime), limits.time_limit(-1):
        ov.read_claim("x > 0", ["x > 1"] * 1000)
