"""The subcommands of `abc-perception`. Each has `add_arguments` and `run`."""
