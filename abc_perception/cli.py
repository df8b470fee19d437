"""`abc-perception`: the pipeline from the shell, with no ROS."""

import argparse
import logging
import os
import sys
from collections.abc import Mapping, Sequence
from types import ModuleType

from abc_perception.commands import bench, evaluate, make_bag, predict
from abc_perception.errors import INTERRUPTED, REFUSED, InputError


def dispatch(
    program: str, commands: Mapping[str, ModuleType], arguments: Sequence[str] | None
) -> int:
    """Run the chosen subcommand, and turn bad input into a message and an exit status."""
    parser = argparse.ArgumentParser(prog=program)
    choices = parser.add_subparsers(required=True, dest='command')
    for name, module in commands.items():
        module.add_arguments(
            choices.add_parser(name, help=module.__doc__, description=module.__doc__)
        )
    options = parser.parse_args(arguments)
    logging.basicConfig(format='%(levelname)s: %(message)s')
    try:
        return int(commands[options.command].run(options))
    except BrokenPipeError:  # As with `| head`. Python would complain again when it flushes.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (InputError, OSError) as error:
        print(f'error: {error}', file=sys.stderr)
        return REFUSED
    except KeyboardInterrupt:
        return INTERRUPTED


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command."""
    commands = {'predict': predict, 'evaluate': evaluate, 'make-bag': make_bag, 'bench': bench}
    return dispatch('abc-perception', commands, arguments)
