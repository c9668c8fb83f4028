"""Errors shared by every layer."""


class InputError(ValueError):
    """Something that the user passed cannot be used. The message names the cause."""


class LimitError(InputError):
    """The input is past a stated limit of size or nesting."""
