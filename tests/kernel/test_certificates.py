"""Certificate files: what is accepted, and how wrong or hostile ones are refused."""

import io
import itertools
import json
from types import SimpleNamespace

import pytest

from ocoverify import memory
from ocoverify.errors import InputError, LimitError
from ocoverify.kernel import certificate, rules, verdict
from ocoverify.kernel.definedness import Statement
from ocoverify.kernel.terms import ZERO, var

x = var("x")
X, TWO = ["var", [], "x", "real"], ["number", [], "2", "integer"]


@pytest.fixture
def verify(tmp_path):
    def written_and_read(content, **options):
        path = tmp_path / "claim.json"
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return certificate.verify(path, **options)

    return written_and_read


@pytest.fixture
def refutation(tmp_path):
    path = tmp_path / "saved.json"
    verdict.refuted(Statement(x > 0), {x: ZERO}, rules.conjoin()).save(path)
    return json.loads(path.read_text())


def proof(terms, *steps):
    """Its claim is the last term, which it assumes unless there are steps."""
    header = {"format": "ocoverify", "version": 1, "kind": "proved", "given": [], "instance": []}
    return header | {"claim": len(terms) - 1, "terms": terms, "steps": steps or [["assume", {"term": -1}]]}


def tower(base, *ops, height=100):
    """Each term uses the one before twice, so that written out the last has 2**height parts."""
    return [*base, *([ops[i % len(ops)], [-1, -1]] for i in range(height))]


def test_a_saved_refutation_is_read_back(verify, refutation):
    result = verify(refutation)
    assert (result.status, result.statement, dict(result.instance)) == (
        "refuted",
        Statement(x > 0),
        {x: ZERO},
    )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": "other"}, "not a certificate"),
        ({"version": 3}, "version 3"),
        ({"kind": "proved"}, "not the statement"),
        ({"kind": "plausible"}, "no kind"),
        ({"steps": [["admit"]]}, "no rule"),
        ({"steps": [["conjunct", 0]]}, "malformed"),
        ({"steps": []}, "malformed"),
        ({"terms": [["number", [], "1\0 + 1", "integer"]]}, "fraction"),
        ({"terms": [["number", [], "1/0", "real"]]}, "malformed"),
        ({"terms": [X, ["lambda", [0], "y", ["real", "real"]], ["apply", [1, 0]]]}, "applies a lambda"),
    ],
)
def test_a_wrong_certificate_is_rejected(verify, refutation, change, cause):
    with pytest.raises(InputError, match=cause):
        verify(refutation | change)


@pytest.mark.parametrize("text", ["", "[]", "{", "[" * 100_000, '{"format": "ocoverify", "version": 1}'])
def test_other_files_are_rejected(verify, text):
    with pytest.raises(InputError, match="not a certificate" if text == "[]" else "malformed"):
        verify(text)


def test_a_file_cannot_write_lines_of_its_own(verify):
    with pytest.raises(InputError) as caught:
        verify(proof([X, ["\x1b[2J\nproved: x < x" + " " * 10**5, [0]]]))
    assert str(caught.value).isprintable() and len(str(caught.value)) < 1000


POSITIVE = ["lt", [0, -1]]
VARIABLES = [["var", [], f"x{i}", "real"] for i in range(30)]
FRACTIONS = [["number", [], "-200000", "integer"]]
for base in ("7", "11", "13"):
    FRACTIONS += [["number", [], base, "integer"], ["pow", [-1, 0]]]
BLOW_UPS = {
    "a sum of long fractions": [*FRACTIONS, ["add", [2, 4, 6]], POSITIVE],
    "a common denominator": [*FRACTIONS, X, ["mul", [2, 7]], ["add", [8, 4]], POSITIVE],
    "deep nesting": [X, *[["exp", [-1]]] * 5000],
    "a long number": [["number", [], "9" * 2_000_000, "integer"]],
    "a tower of powers": [*tower([TWO], "pow", height=6), POSITIVE],
    "a huge exponent": [X, ["number", [], "1" + "0" * 50, "integer"], ["pow", [0, 1]], POSITIVE],
    "a number squared again and again": [*tower([TWO], "mul"), POSITIVE],
    "a variable squared again and again": [*tower([X], "mul"), POSITIVE],
    "a sum squared again and again": [*tower([X, TWO, ["add", [0, 1]]], "mul"), POSITIVE],
    "a power of a long sum": [
        *VARIABLES,
        ["add", list(range(30))],
        ["number", [], "500", "integer"],
        ["pow", [30, 31]],
        POSITIVE,
    ],
}


@pytest.mark.parametrize("name", BLOW_UPS)
def test_a_blow_up_meets_a_limit_of_size(verify, name):
    with pytest.raises(LimitError, match="is rejected"):
        verify(proof(BLOW_UPS[name]))


@pytest.mark.parametrize("step", [["axiom", {"term": -1}], ["generalize", {"term": -1}, {"step": 0}]])
def test_a_message_never_spells_out_a_term(verify, step):
    with pytest.raises(InputError, match="step 2"):
        verify(proof(tower([X], "add"), ["conjoin"], step))


def test_shared_parts_are_visited_once(verify):
    index = [["bound", [], 0, "integer"], ["le", [0, 0]]]
    predicate = [*tower(index, "and"), ["lambda", [-1], "i", ["integer", "statement"]], ["exists", [-1]]]
    with pytest.raises(InputError, match="does not evaluate"):
        verify(proof(predicate, ["evaluate", {"term": -1}]))


def test_a_long_computation_meets_the_time_limit(verify):
    with pytest.raises(LimitError, match="not checked within"):
        verify(proof([*tower([TWO, ["le", [0, 0]]], "and")], ["evaluate", {"term": -1}]), timeout=0.01)


def test_a_large_file_is_refused(verify, monkeypatch):
    monkeypatch.setattr(certificate, "MAX_BYTES", 100)
    with pytest.raises(LimitError, match="larger"):
        verify(" " * 101)


def test_a_stream_with_no_size_is_refused_once_it_is_too_long(monkeypatch):
    monkeypatch.setattr(certificate, "MAX_BYTES", 100)
    stream = SimpleNamespace(open=lambda _: io.BytesIO(b" " * 101), stat=lambda: SimpleNamespace(st_size=0))
    with pytest.raises(LimitError, match="larger"):
        certificate._content(stream)


def test_json_that_would_fill_the_memory_is_not_parsed(verify):
    with pytest.raises(LimitError, match="max_memory"):
        verify("[" + "{}," * 10**5 + "{}]", max_memory=10**7)


def test_a_file_of_the_largest_size_has_room_to_be_parsed(verify, refutation, monkeypatch):
    monkeypatch.setattr(certificate, "_USUAL_MEMORY", 0)
    # As dense as the rows of a worst case.
    assert verify(refutation | {"rows": [[12, -34, "1/3", 0.123456789012]] * 50_000}).status == "refuted"


def test_steps_that_are_each_small_meet_the_limit_on_memory(verify, monkeypatch):
    monkeypatch.setattr(memory, "_peak", itertools.count(step=10**5).__next__)
    many = proof([X, ["le", [0, 0]]], *[["assume", {"term": 1}]] * 200)
    with pytest.raises(LimitError, match=r"step \d+ .*max_memory"):
        verify(many, max_memory=10**7)


def test_the_peak_is_measured_in_bytes():
    assert 10**7 < memory._peak() < 10**11
