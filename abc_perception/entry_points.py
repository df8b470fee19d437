"""Start each program so that a missing library gives its name and the fix, and no traceback."""

import sys
from functools import partial
from importlib import import_module

from abc_perception.errors import REFUSED, explain_import_error


def _start(module: str) -> int:
    try:
        return int(import_module(f'abc_perception.{module}').main())
    except ImportError as error:
        print(f'error: {explain_import_error(error)}', file=sys.stderr)
        return REFUSED


cli = partial(_start, 'cli')
perception = partial(_start, 'nodes.perception')
source = partial(_start, 'nodes.source')
brake_guard = partial(_start, 'nodes.brake_guard')
simulator = partial(_start, 'nodes.simulator')
replay = partial(_start, 'nodes.replay')
