"""The subcommands of `abc-train`. Each has `add_arguments` and `run`."""

__all__ = ['cli']
