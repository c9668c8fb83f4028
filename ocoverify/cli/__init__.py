"""The `ocoverify` command. Each module here holds subcommands and imports what they need when they run."""

import gc
import importlib
import io
import pkgutil
import sys
import traceback
from contextlib import suppress
from typing import Annotated

import typer

from ..errors import InputError

_BAD_INPUT, _FAILED = 2, 4  # 0, 1 and 3 are verdicts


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


def _run() -> int | str | None:
    """The exit code that the command asks for, once its output is written."""
    try:
        build_app()()
    except SystemExit as end:
        # Typer and Rich turn these into the exit code 1, which would read as a verdict.
        if isinstance(error := end.__context__, BrokenPipeError | typer.Abort):
            raise error.__cause__ or error from None
        print(end="", flush=True)
        return end.code
    return 0


def _reported(error: Exception) -> int:
    """The exit code for an error, which is described on stderr."""
    if isinstance(error, InputError):
        print(f"error: {error}", file=sys.stderr)
        return _BAD_INPUT
    if isinstance(error, MemoryError):
        print("error: there is not enough memory for a problem of this size", file=sys.stderr)
        return _BAD_INPUT
    if not isinstance(error, OSError):
        traceback.print_exception(error)
    print(f"error: the command failed with {type(error).__name__}: {error}", file=sys.stderr)
    return _FAILED


def main() -> None:
    # Importing SymPy and SciPy makes very many objects and no garbage, so collecting seldom starts sooner.
    gc.set_threshold(200_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    code: int | str | None = _FAILED
    try:
        code = _run()
    except Exception as error:
        with suppress(OSError):  # stderr may be broken too
            code = _reported(error)
    finally:
        gc.freeze()  # so that exiting does not walk them all again
    if code == _FAILED:
        with suppress(OSError):
            sys.stdout.close()  # or exiting tries once more to write what could not be written
    sys.exit(code)
