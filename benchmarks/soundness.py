"""Attempts to break the kernel and the paper reader, from a checkout.

python benchmarks/soundness.py cases [SEED]     100,000 random cases
python benchmarks/soundness.py documents [SEED] true and false claims as whole LaTeX documents
"""

import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))


def cases(seed="1"):
    from tests.soundness.campaign import KINDS, run

    print(f"{'kind':28} {'compared':>8} {'drawn':>8} {'CPU s':>6}")
    for kind, (_, count) in KINDS.items():
        start = time.process_time()
        drawn = run(kind, count, seed)
        print(f"{kind:28} {count:8} {drawn:8} {time.process_time() - start:6.0f}", flush=True)
    print(f"{sum(count for _, count in KINDS.values()):,} cases, and none failed")


def documents(seed="1", count="300"):
    from tests.soundness import documents as campaign

    tally, wrong, start = defaultdict(Counter), 0, time.process_time()
    with tempfile.TemporaryDirectory() as cache:
        for n, document in enumerate(campaign.documents(int(count), seed)):
            # They share one cache, where a proof for a true document must not serve a false one.
            runs = [campaign.statuses(document, x) for x in [False, cache, cache][: 1 if n % 10 else 3]]
            tally[document.is_true, document.kind][runs[0][0]] += 1
            if any(campaign.is_wrong(document, found) or found != runs[0] for found in runs):
                wrong += 1
                print(f"% document {n} is {runs}\n{document}", flush=True)
    for (is_true, kind), counts in sorted(tally.items()):
        said = ", ".join(f"{n} {status}" for status, n in counts.most_common())
        print(f"{'true' if is_true else 'false':6} {kind:18} {said}")
    print(f"{wrong} of {count} documents got a wrong verdict, in {time.process_time() - start:.0f} s of CPU")
    return wrong > 0


if __name__ == "__main__":
    commands = {"cases": cases, "documents": documents}
    sys.exit(commands[sys.argv[1]](*sys.argv[2:]) if sys.argv[1:] and sys.argv[1] in commands else __doc__)
