"""Check that `ros2 run` would find the perception node, under a Python that can run it."""

import shlex
import subprocess
from pathlib import Path

from ament_index_python import get_package_prefix

from abc_perception.nodes.doctor.checkup import Finding
from abc_perception.wire.health import Severity

_REBUILD = 'run `make setup`, then `. scripts/env.sh`'


def check_install() -> Finding:
    """Import the libraries with the interpreter that colcon wrote into the node's script."""
    try:
        script = Path(get_package_prefix('abc_perception'), 'lib', 'abc_perception', 'perception')
        python = shlex.split(script.read_text().splitlines()[0].removeprefix('#!'))
        command = [*python, '-c', 'import onnxruntime, abc_perception.nodes.perception.node']
        attempt = subprocess.run(command, capture_output=True, text=True, check=False)
    except (KeyError, OSError) as error:
        return Finding(Severity.ERROR, 'ros', f'abc_perception is not built: {error}', _REBUILD)
    if attempt.returncode:
        cause = attempt.stderr.strip().rpartition('\n')[2]
        return Finding(
            Severity.ERROR, 'ros', f'the node runs under {python[-1]}: {cause}', _REBUILD
        )
    return Finding(Severity.OK, 'ros', f'the node is {script}, under {python[-1]}')
