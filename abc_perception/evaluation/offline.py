"""Run the model on every frame, in this process."""

import time
from collections.abc import Iterable, Iterator

from abc_perception.errors import FrameError
from abc_perception.evaluation.observation import Observation
from abc_perception.frames.sources import Frame
from abc_perception.pipeline import Pipeline
from abc_perception.results import Status, blind

METHOD = 'model run on every frame; latency from the decoded frame to each level'


def answered(
    observations: Iterable[Observation], pipeline: Pipeline, other: Pipeline | None = None
) -> Iterator[Observation]:
    """Fill in each observation's levels, and with an `other` pipeline also its `other`."""
    pipelines = [pipeline, other] if other else [pipeline]
    for model in pipelines:
        model.warm_up()
    for observation in observations:
        answers = [(pipeline, observation)]
        if other:
            observation.other = Observation(
                observation.name, observation.time, observation.frame, observation.truth
            )
            answers.append((other, observation.other))
        if observation.frame:
            _answer(observation.frame, answers)
        yield observation


def _answer(frame: Frame, answers: list[tuple[Pipeline, Observation]]) -> None:
    picture, lens = None, frame.lens
    for pipeline, observation in answers:
        try:
            picture = frame.picture() if picture is None else picture
            start = time.perf_counter()
            for result in pipeline.process(picture, time=frame.time, lens=lens):
                observation.add(result, time.perf_counter() - start)
        except FrameError as error:
            observation.error = str(error)
            for result in blind(Status.BAD_FRAME, pipeline.level_count):
                observation.add(result, 0)
