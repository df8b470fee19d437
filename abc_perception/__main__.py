"""`python -m abc_perception` is `abc-perception`."""

from abc_perception.entry_points import cli

raise SystemExit(cli())
