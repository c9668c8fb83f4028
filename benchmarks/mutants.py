"""Spoil each guard and comparison in the kernel's functions in turn, and list those that no test catches.

python benchmarks/mutants.py [PLACE...]    only where a place such as rules.py or rules.py:120 matches

A guard is made always true or always false, one side of an `and` or `or` is dropped, or `<` and `<=` change
places. The kernel is imported once, with a switch at each such site. One run of the tests records which of
them would see a mutant give another value. Then a fork turns the mutant on, and runs those until one fails.
"""

import ast
import gc
import multiprocessing
import operator
import os
import resource
import signal
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from importlib.machinery import PathFinder, SourceFileLoader
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

import pytest

ROOT = Path(__file__).resolve().parent.parent
KERNEL = ROOT / "ocoverify/kernel"
TESTS = [
    "tests/kernel",
    "tests/saved",
    "tests/soundness/test_campaign.py",
    *(f"tests/worstcase/test_{topic}.py" for topic in ("regret_kernel", "one_loss", "brackets")),
]
SECONDS_A_MUTANT, MOST_BYTES = 2.5, 4 * 2**30  # of tests, after the first; of a fork's address space
ORDERS = {
    ast.Lt: (operator.lt, operator.le),
    ast.LtE: (operator.le, operator.lt),
    ast.Gt: (operator.gt, operator.ge),
    ast.GtE: (operator.ge, operator.gt),
}


class Mutant(NamedTuple):
    place: str
    change: str
    usual: object  # the functions that its switch holds when it is off, and when it is on
    spoilt: object


MUTANTS, SWITCHES = [], []


class Switching(ast.NodeTransformer):
    """Puts a call of `SWITCHES[k]` at the site of mutant k."""

    def __init__(self, path):
        self.name, self.source = path.relative_to(KERNEL), path.read_text("utf-8")

    def switch(self, node, change, usual, spoilt, *arguments):
        text = " ".join(ast.get_source_segment(self.source, node).split())
        MUTANTS.append(Mutant(f"{self.name}:{node.lineno}", f"{text[:90]}  ->  {change}", usual, spoilt))
        SWITCHES.append(usual)
        switch = ast.Subscript(ast.Name("SWITCHES", ast.Load()), ast.Constant(len(MUTANTS) - 1), ast.Load())
        return ast.copy_location(ast.Call(switch, list(arguments), []), node)

    def forced(self, node, *values):
        """The condition with a switch for each value, but for one that dropping a side would imply."""
        if isinstance(node, ast.BoolOp):
            values = [value for value in values if value != isinstance(node.op, ast.And)]
        result = self.visit(node, is_forced=True)
        for value in values:
            result = self.switch(node, value, lambda x: x, lambda _, value=value: value, result)
        return result

    def visit(self, node, is_forced=False):
        match node:
            case ast.Assert() | ast.Constant():
                return node
            case ast.Call(func=ast.Name("require"), args=[condition, message]):
                node.args = [self.forced(condition, True), message]
            case ast.If() | ast.IfExp() | ast.match_case(guard=ast.expr()):
                field = "guard" if isinstance(node, ast.match_case) else "test"
                condition = self.forced(getattr(node, field), True, False)
                setattr(node, field, None)
                setattr(self.generic_visit(node), field, condition)
            case ast.comprehension():
                node.iter, node.ifs = self.visit(node.iter), [self.forced(x, True) for x in node.ifs]
            case ast.BoolOp():
                node.values = [self.forced(side, isinstance(node.op, ast.And)) for side in node.values]
            case ast.Compare() if all(type(op) in ORDERS for op in node.ops):
                return self.ordered(node)
            case ast.Compare() if not is_forced:
                return self.forced(node, True, False)
            case _:
                self.generic_visit(node)
        return node

    def ordered(self, node):
        """The sides may be terms, which have no truth value, unless the comparison is a chain."""
        links, sides = [], [self.visit(side) for side in (node.left, *node.comparators)]
        for n, (op, pair) in enumerate(zip(node.ops, pairwise(sides), strict=True), 1):
            usual, spoilt = ORDERS[type(op)]
            links.append(self.switch(node, f"link {n} is {spoilt.__name__}", usual, spoilt, *pair))
            if node.ops[1:]:
                links[-1] = self.switch(node, f"link {n} is True", bool, lambda _: True, links[-1])
        return ast.copy_location(ast.BoolOp(ast.And(), links), node) if links[1:] else links[0]


class SwitchedKernel(SourceFileLoader):
    """Imports the kernel with its switches. The axioms are built on import, so they get none."""

    @classmethod
    def find_spec(cls, name, path, target=None):
        if not name.startswith("ocoverify.kernel.") or "axioms" in name:
            return None
        spec = PathFinder.find_spec(name, path)
        spec.loader = cls(name, spec.origin)
        return spec

    def exec_module(self, module):
        switching = Switching(Path(self.path))
        tree = ast.parse(switching.source)
        for node in tree.body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                switching.visit(node)
        module.SWITCHES = SWITCHES
        exec(compile(ast.fix_missing_locations(tree), self.path, "exec"), vars(module))


def passes(test):
    """Nothing that an earlier test worked out is remembered."""
    from ocoverify.kernel.typing_rules import result_sort
    from ocoverify.limits import afresh

    failed = test.session.testsfailed
    result_sort.cache_clear()
    with afresh():
        test.ihook.pytest_runtest_protocol(item=test, nextitem=None)
    return test.session.testsfailed == failed


def watching(k, differences):
    """A switch that is off, and counts the first few times that being on would give another value."""
    _, _, usual, spoilt = MUTANTS[k]

    def switch(*arguments):
        result, other = usual(*arguments), spoilt(*arguments)
        if result is not other:
            # True in place of another true value seldom matters.
            differences[k] += 1e-4 if type(other) is bool and bool(result) == other else 1
            if differences[k] >= 30:
                SWITCHES[k] = usual
        return result

    return switch


COLLECTED = []


def watched():
    """For each test, its CPU time and how often each mutant differs in it."""
    records, differences = [], Counter()
    switches = [watching(k, differences) for k in range(len(MUTANTS))]
    for test in COLLECTED:
        SWITCHES[:], start = switches, time.process_time()
        assert passes(test), f"{test.nodeid} fails in a fork"
        records.append((time.process_time() - start, differences.copy()))
        differences.clear()
    return records


def outcome(k, records):
    """What becomes of mutant k under the tests in which it differs most often for their time."""
    ranked = sorted((seconds / seen[k], seconds, n) for n, (seconds, seen) in enumerate(records) if k in seen)
    if not ranked:
        return "never differs"
    before = accumulate((seconds for _, seconds, _ in ranked), initial=0)
    chosen = [n for (_, _, n), spent in zip(ranked, before, strict=False) if spent < SECONDS_A_MUTANT]
    if (child := os.fork()) == 0:
        try:
            resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))
            signal.setitimer(signal.ITIMER_PROF, 2 + 2 * sum(records[n][0] for n in chosen))
            SWITCHES[k] = MUTANTS[k].spoilt
            os._exit(not all(passes(COLLECTED[n]) for n in chosen))
        finally:
            os._exit(1)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    return {0: "survives", -signal.SIGPROF: "runs on"}.get(status, "fails a test")


class Campaign:
    """A plugin that takes the place of pytest's own run of the tests."""

    def __init__(self, places):
        self.places = places

    def is_wanted(self, mutant):
        return not self.places or any(
            mutant.place == x or mutant.place.startswith(f"{x}:") for x in self.places
        )

    def pytest_runtestloop(self, session):
        session.config.option.tbstyle = "native"  # the others parse the source for each failure
        COLLECTED[:] = session.items
        for test in COLLECTED:  # which also loads whatever loads on first use
            assert passes(test), f"{test.nodeid} fails before any change"
        gc.freeze()
        with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as fork:
            records = fork.submit(watched).result()
        tally = Counter()
        for k, mutant in enumerate(MUTANTS):
            if self.is_wanted(mutant):
                tally[found := outcome(k, records)] += 1
                if found != "fails a test":
                    print(f"{mutant.place} {found}: {mutant.change}", flush=True)
        print(f"{tally.total():,} mutants:", ", ".join(f"{n:,} {found}" for found, n in tally.most_common()))
        return True


def main(places):
    os.chdir(ROOT)
    sys.path.insert(0, str(ROOT))
    sys.meta_path.insert(0, SwitchedKernel)
    options = [
        "-p",
        "no:terminal",
        "-p",
        "no:cacheprovider",
        "-p",
        "no:xdist",
        "-p",
        "no:faulthandler",
        "-o",
        "addopts=",
    ]
    return pytest.main([*options, "--assert=plain", "--import-mode=importlib", *TESTS], [Campaign(places)])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
