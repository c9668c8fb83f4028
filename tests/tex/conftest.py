import pytest

from ocoverify.tex.reading import read_file, read_string
from ocoverify.tex.tree import Environment, Heading, Mark, Math, Text


def _walk(nodes):
    for node in nodes:
        yield node
        yield from _walk(getattr(node, "title", ()))
        yield from _walk(getattr(node, "children", ()))


def _spelled(math):
    return "".join(token.text for token in math.tokens if token.text != " ")


def _sketch(node):
    match node:
        case Text():
            return node.text
        case Math():
            return f"${_spelled(node)}$"
        case Mark():
            return "|" if node.kind == "item" else f"<{node.kind} {node.text}".strip() + ">"
        case Heading():
            return f"<h{node.level} {''.join(map(_sketch, node.title))}>"
        case Environment():
            title = f"({''.join(map(_sketch, node.title)).strip()})" if node.title else ""
            return f"[{node.kind}{title}: {''.join(map(_sketch, node.children)).strip()}]"


class Reading:
    """A document, with views of it that are short to compare."""

    def __init__(self, document):
        self.document = document
        self.nodes = list(_walk(document.nodes))
        self.maths = [node for node in self.nodes if isinstance(node, Math)]
        self.formulas = [_spelled(math) for math in self.maths if not math.fault]
        self.faults = [math.fault for math in self.maths if math.fault]
        self.problems = [
            node.text for node in self.nodes if isinstance(node, Mark) and node.kind == "problem"
        ]
        self.sketch = "".join(map(_sketch, document.nodes)).strip()


@pytest.fixture
def read():
    return lambda text, preamble=None: Reading(read_string(text, preamble))


@pytest.fixture
def read_files(tmp_path, monkeypatch):
    """The fixture writes files into the working folder, and reads the first."""
    monkeypatch.chdir(tmp_path)

    def write_and_read(files, preamble=None):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return Reading(read_file(next(iter(files)), preamble))

    return write_and_read
