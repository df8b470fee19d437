"""Start each program so that a missing library gives its name and the fix, and no traceback."""

import sys
from functools import partial
from importlib import import_module

from abc_perception.errors import REFUSED, explain_import_error

NODE_MODULES = {
    'perception': 'perception.node',
    'source': 'playback.source',
    'brake_guard': 'guard.node',
    'simulator': 'demo.simulator',
    'replay': 'playback.replay',
    'recorder': 'recorder.node',
}
"""Each executable's module in `nodes`."""


def _start(module: str) -> int:
    try:
        return int(import_module(f'abc_perception.{module}').main())
    except ImportError as error:
        print(f'error: {explain_import_error(error)}', file=sys.stderr)
        return REFUSED


cli = partial(_start, 'commands.cli')
perception, source, brake_guard, simulator, replay, recorder = (
    partial(_start, f'nodes.{module}') for module in NODE_MODULES.values()
)
