"""The subcommands of `abc-perception`: each module here that has `add_arguments` and `run`."""
