"""The `ocoverify` command. Each module here holds subcommands and imports what they need when they run."""

import importlib
import pkgutil
import sys

import typer

from ..errors import InputError


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="Prove, refute and stress-test the mathematics of online convex optimization.",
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
    try:
        build_app()()
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
