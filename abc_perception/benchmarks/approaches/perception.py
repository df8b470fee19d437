"""The real pipeline behind the simulated camera."""

from collections.abc import Sequence

from abc_perception.errors import FrameError
from abc_perception.options import Options
from abc_perception.pipeline import Pipeline
from abc_perception.results import LevelResult, Status, blind
from abc_perception.sim.camera import Camera
from abc_perception.sim.optics import HEIGHT, WIDTH, Optics
from abc_perception.sim.world import World
from abc_perception.vision.distance import Lens

_FRAMES_AT_REST = 12


class SimulatedPerception:
    """Renders and processes each frame.

    Only the noise changes while the car stands still, so the results of the first frames at rest
    are then repeated in turn.
    """

    def __init__(
        self, pipeline: Pipeline, world: World, optics: Optics, *, calibrated: bool, seed: int = 0
    ) -> None:
        self._pipeline = pipeline
        pipeline.forget_tracks()
        pipeline.options = Options(sign_size_m=optics.sign_size if calibrated else 0)
        self._lens = Lens(optics.focal / WIDTH, optics.focal / HEIGHT) if calibrated else None
        self._camera = Camera(world.posts, road=world.road, optics=optics, seed=seed)
        self._scene: object = None
        self._at_rest: list[Sequence[LevelResult]] = []

    def __call__(self, world: World, time: float) -> Sequence[LevelResult]:
        scene = world.car.position, world.car.heading, world.posts
        if scene != self._scene:
            self._scene, self._at_rest = scene, []
        if len(self._at_rest) == _FRAMES_AT_REST:
            self._at_rest.append(self._at_rest.pop(0))
        else:
            self._camera.posts = world.posts
            picture, _ = self._camera.render(world.car)
            try:
                results = list(self._pipeline.process(picture, time=time, lens=self._lens))
            except FrameError:
                results = blind(Status.BAD_FRAME, self._pipeline.level_count)
            self._at_rest.append(results)
        return self._at_rest[-1]
