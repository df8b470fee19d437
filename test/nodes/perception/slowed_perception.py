"""The real node, but each later stage takes 50 ms, and waits while the file $GATE exists.

Drawing the debug image waits while $GATE.debug exists, and says so in that file.
"""

import os
import time
from pathlib import Path

import numpy as np

from abc_perception.nodes.perception import debug_view
from abc_perception.nodes.perception.node import main
from abc_perception.vision.runtime import Network

run, annotate = Network.__call__, debug_view.annotate


def slowed(network, batch):
    if batch.dtype == np.float32:
        time.sleep(0.05)
        while Path(os.environ['GATE']).exists():
            time.sleep(0.01)
    return run(network, batch)


def held(*arguments, **options):
    gate = Path(f'{os.environ["GATE"]}.debug')
    if gate.exists():
        gate.write_text('drawing')
    while gate.exists():
        time.sleep(0.01)
    return annotate(*arguments, **options)


Network.__call__, debug_view.annotate = slowed, held
raise SystemExit(main())
