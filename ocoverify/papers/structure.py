"""Which result each proof is of, and the parts of the document that hold each sentence."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

from ..latex.lexicon import Region
from ..tex.tree import Mark
from .outline import RESULTS, Close, Event, Part, Sentence, references, words

_OF_A_PART = re.compile(r"(proof )?(of )?((part|item|case|property|statement) )?(\( )?(\d|[a-d]|[iv]+)( \))?")
_PROOF_OF = re.compile(r"^(the )?proof( (of|to|for)\b|$| :)")


def _ends_bare_proof(event: Event) -> bool:
    if isinstance(event, Sentence):
        return event.items == ["qed"]
    return isinstance(event, Part) and event.kind in (*RESULTS, "section", "proof", "definition")


def with_proofs_linked(events: Sequence[Event]) -> list[Event]:
    """Return the events, with each proof knowing its result. One that only a heading opens gains a part."""
    results = {label: x for x in events if isinstance(x, Part) and x.kind in RESULTS for label in x.labels}
    count = Counter(x.kind for x in events if isinstance(x, Part))
    out: list[Event] = []
    last: Part | None = None  # the last result that has no proof yet
    in_parts: Part | None = None  # the last result of the section, which may have a proof for each part
    announced: Part | None = None  # the result that a heading or a sentence has just named
    bare: Part | None = None  # the open proof that no environment holds
    opened: list[Part] = []
    for event in events:
        is_section = isinstance(event, Part) and event.kind == "section"
        if bare and not opened and _ends_bare_proof(event):
            out.append(Close(bare))
            bare = None
        items = event.title if isinstance(event, Part) else event.items if isinstance(event, Sentence) else []
        named = next((results[key] for key in references(items) if key in results), None)
        out.append(event)
        if isinstance(event, Part) and event.kind == "proof":
            bare_result = announced or (
                last if last and count[last.kind] == 1 and last.kind in words(items) else None
            )
            event.proves, announced = named or announced or last, None
            is_elsewhere = references(items) or (
                re.search(r"\b(of|to|for)\b", words(items)) and not announced
            )
            event.proves = event.proves if named or not is_elsewhere or event.proves is bare_result else None
            if in_parts and not references(items) and _OF_A_PART.fullmatch(words(items)):
                event.proves = in_parts
        elif (
            not opened
            and isinstance(event, Part | Sentence)
            and _PROOF_OF.match(words(items))
            and len(items) < 12
        ):
            if bare:
                out.insert(-1, Close(bare))
            bare = Part("proof", event.place, proves=named or (last if isinstance(event, Sentence) else None))
            announced = bare.proves
            out.insert(len(out) - isinstance(event, Sentence), bare)
        elif is_section:
            announced = in_parts = None
        if isinstance(event, Part) and not is_section:
            opened.append(event)
        elif isinstance(event, Close):
            closed = opened.pop()
            last = closed if closed.kind in RESULTS else None if closed.proves is last else last
            in_parts = closed if closed.kind in RESULTS and not opened else in_parts
    _link_sections(out)
    return [*out, Close(bare)] if bare else out


def _link_sections(events: Sequence[Event]) -> None:
    """Let each section know the first earlier result that it proves, as those of an appendix do."""
    sections: list[Part] = []
    first: dict[str, Part] = {}
    for part in (event for event in events if isinstance(event, Part)):
        if part.kind == "section":
            sections = [*(each for each in sections if each.level < part.level), part]
            continue
        result = (
            first.setdefault(part.labels[0], part) if part.kind in RESULTS and part.labels else part.proves
        )
        for section in (x for x in sections if result and result.serial < x.serial):
            section.proves = section.proves or result


def with_regions(events: Sequence[Event]) -> Iterator[tuple[Event, Region]]:
    """Yield each event with its block, its section and its chapter. A proof is in the block of its result."""
    sections: list[Part] = []
    blocks: list[Region] = []
    of_results: dict[Part, Region] = {}
    for event in events:
        if isinstance(event, Part) and event.kind == "section" and event.level < 4:
            sections = [*(part for part in sections if part.level < event.level), event]
        outer: Region = (*(part.serial for part in reversed(sections)), "document")
        current = blocks[-1] if blocks else outer
        if isinstance(event, Part) and event.kind != "section":
            is_block = event.kind not in ("list", "float", "footnote", "")
            own: tuple[Hashable, ...] = ((event.serial,), *current) if is_block else current
            blocks.append(of_results.setdefault(event.proves or event, own))
        elif isinstance(event, Close):
            blocks.pop()
        elif isinstance(event, Mark | Sentence):
            yield event, current
            continue
        yield event, blocks[-1] if blocks else outer
