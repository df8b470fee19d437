"""Run the model on every frame, in this process."""

import time
from collections.abc import Iterable, Iterator

from abc_perception.errors import FrameError
from abc_perception.evaluation.observation import Observation
from abc_perception.pipeline import Pipeline
from abc_perception.results import Status, blind

METHOD = 'model run on every frame; latency from the decoded frame to each level'


def answered(observations: Iterable[Observation], pipeline: Pipeline) -> Iterator[Observation]:
    """Fill in each observation's levels."""
    pipeline.warm_up()
    for observation in observations:
        if frame := observation.frame:
            try:
                picture, lens = frame.picture(), frame.lens
                start = time.perf_counter()
                for result in pipeline.process(picture, time=frame.time, lens=lens):
                    observation.add(result, time.perf_counter() - start)
            except FrameError as error:
                observation.error = str(error)
                for result in blind(Status.BAD_FRAME, pipeline.level_count):
                    observation.add(result, 0)
        yield observation
