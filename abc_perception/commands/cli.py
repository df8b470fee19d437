"""`abc-perception`: the pipeline from the shell, with no ROS."""

import argparse
import logging
import os
import sys
from collections.abc import Sequence
from types import ModuleType

from abc_perception.commands import bench, doctor, evaluate, make_bag, predict, soak, transport
from abc_perception.errors import INTERRUPTED, REFUSED, InputError


def dispatch(program: str, modules: Sequence[ModuleType], arguments: Sequence[str] | None) -> int:
    """Run the chosen subcommand, and turn bad input into a message and an exit status."""
    commands = {m.__name__.rpartition('.')[2].replace('_', '-'): m for m in modules}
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
    commands = predict, evaluate, make_bag, doctor, bench, transport, soak
    return dispatch('abc-perception', commands, arguments)
