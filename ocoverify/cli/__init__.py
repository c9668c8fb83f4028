"""The `ocoverify` command. Each module here holds subcommands and imports what they need when they run."""

import gc
import importlib
import pkgutil
import sys
from typing import Annotated

import typer

from ..errors import InputError


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"ocoverify {version('ocoverify')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """Prove, refute and stress-test the mathematics of online convex optimization."""


def build_app() -> typer.Typer:
    app = typer.Typer(
        callback=_options,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for module in pkgutil.iter_modules(__path__):
        if commands := getattr(importlib.import_module(f"{__name__}.{module.name}"), "app", None):
            app.add_typer(commands)
    return app


def main() -> None:
    # Importing SymPy and SciPy makes very many objects and no garbage, so collecting seldom starts sooner.
    gc.set_threshold(200_000)
    try:
        build_app()()
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    except MemoryError:
        print("error: there is not enough memory for a problem of this size", file=sys.stderr)
        sys.exit(2)
    finally:
        gc.freeze()  # so that exiting does not walk them all again
