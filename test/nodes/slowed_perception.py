"""The real node, but each later stage takes 50 ms, and waits while the file $GATE exists."""

import os
import time
from pathlib import Path

import numpy as np

from abc_perception.nodes.perception import main
from abc_perception.runtime import Network

run = Network.__call__


def slowed(network, batch):
    if batch.dtype == np.float32:
        time.sleep(0.05)
        while Path(os.environ['GATE']).exists():
            time.sleep(0.01)
    return run(network, batch)


Network.__call__ = slowed
raise SystemExit(main())
