"""Random learners, as the source that a user might write. Each defines the class `Drawn`."""

import re
from random import Random
from textwrap import indent

_FIELDS = "x, y, m, a, n, past"
_HEAD = """\
import math
from collections import deque, namedtuple
from types import SimpleNamespace
import numpy as np
import ocoverify as ov

State = namedtuple("State", "x y m a n past")
SHARED = {}

def cell():
    held = None
    def swap(new):
        nonlocal held
        old, held = held, new
        return old
    return swap

def shrunk(v, c):
    v *= c
    return v
"""
_KEYWORDS = ", ".join(f"{name}={name}" for name in _FIELDS.split(", "))
# How a state is made, read, and made again.
_HOLDERS = [
    *[(f"({_FIELDS})", "state", f"({_FIELDS})")] * 3,
    (f"[{_FIELDS}]", "state", f"state.__setitem__(slice(None), [{_FIELDS}]) or state"),
    (f"State({_FIELDS})", "state", f"state._replace({_KEYWORDS})"),
    (f"dict({_KEYWORDS})", "state.values()", f"state.update({_KEYWORDS}) or state"),
    (f"SimpleNamespace({_KEYWORDS})", "vars(state).values()", f"SimpleNamespace({_KEYWORDS})"),
]
_IMPURE_HOLDERS = [
    (f"setattr(self, 'held', ({_FIELDS}))", "self.held", f"setattr(self, 'held', ({_FIELDS}))"),
    (f"SHARED.update({_KEYWORDS})", "SHARED.values()", f"SHARED.update({_KEYWORDS})"),
]
# A grammar: each <kind> is replaced by one of its forms, which are parted by " | ".
_LINEAR = {
    "name": "x | y | m | g",
    "kept": "y | m",
    "k": "1 | 2 | 3 | 4 | 7 | 13 | 41 | 47",
    "c": "0.5 | 0.25 | 0.1 | 0.9 | (1 / 3) | 1 | 2 | 0 | np.float64(0.3) | self.eta",
    "step": "<c> | <c> | (<c> / t) | (<c> / np.sqrt(t)) | (1 / math.sqrt(t + <k>)) | (t / (t + <k>))"
    " | t**-0.75 | min(0.3, 1 / t) | (0.9**t) | (1 / (1 + n)) | (<c> if <on t> else <c>)"
    " | (1 / (1 + t // <k>)) | (<c> * (<on t>)) | (1 / np.log(t + 1)) | [0.5, 0.2][t % 2]"
    " | max(0.1, 1 - t / <k>)",
    "on t": "t == <k> | t > <k> | t <= <k> | t % <k> == 0 | t % 2 | n >= <k> | t in (2, 5) | not t & (t - 1)"
    " | n == t | 2 < t < <k> | t * t > <k> | t / 4 == t // 4",
    "test": "<on t> | <on t> | (<on t>) and (<on t>) | (<on t>) or (<on t>) | y is x | len(past) > 1",
    "vector": "<name> | <name> | <name> | past[0] | past[-1] | (<vector> - <step> * <vector>) | -<name>"
    " | (<step> * <vector>) | (<vector> + <vector>) / 2 | V.project(<vector>) | loss.subgradient(<name>)"
    " | <name>.copy() | np.array(<name>) | np.asarray(<name>) | <name>[:] | +<name> | np.zeros_like(x)"
    " | sum(past) / len(past) | np.add(<name>, <name>) | np.multiply(<step>, <name>) | <name>.T"
    " | (<name> if <test> else <name>) | V.argmin(linear=<name>, centre=<name>, weight=<k>)"
    " | <name>.astype(float) | <name>.ravel() | np.mean([<name>, <name>], axis=0)",
    "line": "<name> = <vector> | <name> = <vector> | <kept> = <name> | <name> += <step> * <name>"
    " | <name> -= <step> * <vector> | <name> *= <step> | <name>[:] = <vector> | <name> /= <k>"
    " | <name>, <name> = <name>, <name> | np.subtract(<name>, <vector>, out=<name>) | n += 1 | n = t"
    " | <name> = shrunk(<vector>, <c>) | past = type(past)([*past, <vector>][1:]) | <kept>.fill(0)"
    " | past[0], past[-1] = past[-1], <name> | v = <vector>; del past[0]; past.append(v) | n = 0"
    " | for v in past:\n    m = m + <c> * v | for _ in range(2):\n    x = V.project(x - <c> * <name>)"
    " | if <test>:\n<block> | if <test>:\n<block>\nelse:\n<block> | past[0] *= <c>"
    " | v = V.project(<name>); v -= <c> * g; m = v | v = loss.subgradient(x); v *= <c>; m = m + v",
    # What changes no value of the state, and yet what later rounds do with it.
    "unseen": "y = x | m = y | past = deque(past, 5) | past = list(past) | past[0] = past[-1]",
    "telling": "g = -g if y is x else g | m = m.copy(); m[:] = g; g = m | g = g + (m + m) / 2 | y -= <c> * g"
    " | past.append(g); g = past[0]; past = deque([*past][-3:], 3) | past[0] -= g; g = g + past[-1]",
}
_NONLINEAR = {
    "step": "(1 / np.sqrt(1 + <size>)) | (1 / (1 + <size>)) | min(1, <size>) | np.tanh(<number>)"
    " | np.exp(-<size>) | (1 / max(1.0, <size>)) | np.clip(<number>, 0.1, 0.5)"
    " | (1 / math.hypot(1, <number>))",
    "size": "abs(a) | np.linalg.norm(<name>) | (<name> @ <name>) ** 2 | np.abs(<name>).max() | np.sum(g**2)"
    " | np.linalg.norm(<name>, 1) | float(g.dot(g)) | np.square(<name>).mean() | max(abs(<name>))",
    "number": "a | <size> | <name> @ <name> | <name>.sum() | <name>.min() | loss(<name>) | (<number> - <c>)"
    " | np.floor(3 * <number>) | (<number>) % 0.7 | int(3 * <number>) | (<name> > 0).sum() | np.sign(a)",
    "test": "<number> > <c> | <size> <= <c> | <number> < <number> | (<name> > 0).any() | np.all(<name> < 0.3)"
    " | not a | np.allclose(<name>, <name>) | <c> < <number> < <c>",
    "vector": "np.sign(<name>) | np.clip(<vector>, -0.3, 0.4) | <name> * <name> | np.maximum(<name>, <name>)"
    " | <name> / np.sqrt(1 + <name> ** 2) | np.where(<name> > 0, <name>, <vector>) | np.tanh(<vector>)"
    " | (<name> - <name>.mean()) | np.outer(<name>, <name>) @ <name> | np.full_like(x, <c>) | abs(<name>)"
    " | np.linalg.solve(np.eye(len(x)) + np.outer(g, g), <name>) | <name> * (<name> < <c>) | (<name> + <c>)"
    " | <name> @ np.outer(<name>, <name>) | np.diag(<name>) @ <name> | np.ones(len(x)) / len(x)",
    "line": "a += <size> | a = <number> | a = max(a, <number>) | <name>[g > 0] = <c> | <name>[x < 0] *= <c>"
    " | np.clip(<name>, -0.5, 0.5, out=<name>) | a, n = (0.0, 0) if <test> else (a + 1, n + 1)"
    " | np.divide(<name>, 2, out=<name>, where=g > 0) | if <test>:\n<block>",
    "unseen": "m = np.full(len(x), 1) | m = 1.0 * (g > 0) | m = g > 0 | a = g.sum(keepdims=True)",
}
_IMPURE = {
    "line": "self.count += 1 | self.eta *= 0.9 | v = self.swap(<name>); m = m if v is None else v"
    " | self.seen.append(<name>); m = self.seen[0] | past = [*past, g] | if t == <k>:\n    self.eta = 0.7"
    " | if t > 40:\n    self.count += 1 | SHARED[0] = SHARED.get(0, 0) + 1; m = m / SHARED[0]",
    "step": "(1 / (1 + self.count)) | (1 / (1 + len(self.seen)))",
}


class _Writer:
    def __init__(self, random, *grammars):
        self.random, self.forms = random, {}
        for grammar in grammars:
            for kind, forms in grammar.items():
                self.forms.setdefault(kind, []).extend(forms.split(" | "))

    def drawn(self, kind, depth=0):
        if kind == "block":
            return indent("\n".join(self.drawn("line", 2) for _ in range(self.random.randint(1, 2))), "    ")
        forms = self.forms[kind]
        if depth > 1:  # so that it ends
            forms = [x for x in forms if f"<{kind}>" not in x and "<block>" not in x]
        return self.filled(self.random.choice(forms), depth + 1)

    def filled(self, form, depth=0):
        kinds = "|".join([*self.forms, "block"])
        return re.sub(f"<({kinds})>", lambda slot: self.drawn(slot[1], depth), form)


def learner_source(seed):
    """Half of the learners are linear, and one in six may keep something outside its state."""
    random = Random(f"learner {seed}")
    is_linear, is_impure = random.random() < 0.5, random.random() < 1 / 6
    writer = _Writer(random, _LINEAR, *[_NONLINEAR] * (not is_linear), *[_IMPURE] * is_impure)
    made, read, remade = random.choice(_HOLDERS + _IMPURE_HOLDERS * is_impure)
    lines = [writer.drawn("line") for _ in range(random.randint(0, 4))]
    direction = random.choice(
        ["g", "(g + <c> * m)", "(g + <c> * (x - y))", "(g + <c> * past[0])", "<vector>"]
    )
    lines.insert(random.randint(0, len(lines)), writer.filled(f"x = V.project(x - <step> * {direction})"))
    if random.random() < 0.2:
        lines = [writer.drawn("telling"), *lines, writer.filled("if t == 43:\n    <unseen>")]
    asked = random.choice(["loss.subgradient(x)"] * 3 + ["loss.subgradient(y)", "1.0 * loss.subgradient(x)"])
    y, m = random.choice(["x1", "x1.copy()", "1.0 * x1"]), random.choice(["0 * x1", "np.zeros_like(x1)"])
    past = random.choice(["[0 * x1] * 2", "[0 * x1, 0 * x1]", "deque([0 * x1 for _ in range(3)], 3)"])
    played = random.choice(["x"] * 4 + ["(x + y) / 2", "x - 0.1 * m", "x if n else y"])
    return f"""{_HEAD}
class Drawn(ov.Learner):
    def __init__(self):
        self.eta, self.count, self.seen, self.swap = 0.2, 0, [], cell()

    def start(self, x1, V):
        {_FIELDS} = x1, {y}, {m}, 0.0, 0, {past}
        return {made}

    def predict(self, state):
        {_FIELDS} = {read}
        return {played}

    def update(self, state, loss, t, V):
        {_FIELDS} = {read}
        g = {asked}
{indent(chr(10).join(lines), "        ")}
        return {remade}
"""
