"""`ocoverify check` and `ocoverify show`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError

app = typer.Typer()


@app.command("check")
def check(
    ids: Annotated[list[str] | None, typer.Argument(help="Catalogue ids. All of them by default.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON list.")] = False,
    save: Annotated[Path | None, typer.Option(help="Write each certificate here as ID.json.")] = None,
) -> None:
    """Prove the catalogue's theorems and confirm them on runs. Exits 0 if all are as expected."""
    from ..catalogue.auditing import audit_all
    from ..report.terminal import print_audits

    if save is not None:
        try:
            save.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot use {save} as a folder: {error.strerror}") from None
    audits = list(audit_all(ids or (), save))
    if as_json:
        print(json.dumps([asdict(audit) for audit in audits], indent=1))
    else:
        print_audits(audits)
    raise typer.Exit(any(audit.problem for audit in audits))


@app.command("show")
def show(
    id: Annotated[str | None, typer.Argument(help="A catalogue id. Omit it for a list.")] = None,
) -> None:
    """Print a theorem's statement, hypotheses, proof and axioms."""
    from ..catalogue.finding import theorem, topics
    from ..report.terminal import described, listing

    print(listing(topics()) if id is None else described(theorem(id)))
