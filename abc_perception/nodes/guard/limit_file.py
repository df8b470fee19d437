"""Hand the speed limit on to a guard that is respawned."""

import hashlib
import json
import os
import time
from contextlib import suppress
from pathlib import Path

from abc_perception.braking.limits import Limit

_FOLDER = Path('/dev/shm')
"""It is memory, so a slow SD card can't hold up the guard."""
_FRESH_S = 15


class LimitFile:
    """A limit outlives its guard by some seconds. The car drives without one if this fails."""

    def __init__(self, node_name: str) -> None:
        owner = f'{os.getuid()} {os.environ.get("ROS_DOMAIN_ID", "0")} {node_name}'
        self._path = _FOLDER / f'abc_perception_limit_{hashlib.sha256(owner.encode()).hexdigest()}'

    def read(self) -> Limit | None:
        with suppress(OSError, ValueError, KeyError):
            saved = json.loads(self._path.read_text())
            is_fresh = 0 <= time.monotonic() - saved['time'] < _FRESH_S
            if is_fresh and saved['parent'] in (None, os.getppid()):
                return Limit(saved['value'], saved['label'])
        return None

    def write(self, limit: Limit | None, *, is_last: bool = False) -> None:
        """After a clean exit, only the same launch takes the limit up: a new one is a new run."""
        with suppress(OSError):
            if not limit:
                self._path.unlink(missing_ok=True)
                return
            parent = os.getppid() if is_last else None
            saved = {'value': limit.value, 'label': limit.label, 'parent': parent}
            draft = self._path.with_suffix('.new')
            draft.write_text(json.dumps(saved | {'time': time.monotonic()}))
            draft.replace(self._path)
