"""Random learner classes, traced and compared with their own runs, from a checkout.

python benchmarks/random_learners.py [FIRST_SEED] [COUNT]

Tracing must refuse a learner with an InputError or agree with its run. One learner in eight also gets a worst
case and a bound for every horizon, which no run may exceed. A failure stops it, and shows the learner.
"""

import sys
import time
from collections import Counter, defaultdict
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))


def main(first=0, count=1000):
    from tests.soundness.learners import BOUNDS, TRACINGS, outcome

    tally, start = defaultdict(Counter), time.process_time()
    for seed in range(first, first + count):
        for check in TRACINGS + BOUNDS * (seed % 8 == 0):
            tally[check.__name__][outcome(check, seed)] += 1
    for name, counts in tally.items():
        print(f"{name:20}", ", ".join(f"{n} {found}" for found, n in sorted(counts.items())))
    print(f"none of {count:,} learners failed, in {time.process_time() - start:.0f} s of CPU")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
