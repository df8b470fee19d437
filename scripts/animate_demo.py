"""Turn the bag that `make demo` records into the README's animation: animate_demo.py BAG GIF."""

import sys
from pathlib import Path

import cv2
from PIL import Image

from abc_perception.braking.policy import State
from abc_perception.bundle import Bundle
from abc_perception.evaluation.inputs import Input
from abc_perception.frames.bags.reader import Bag
from abc_perception.vision.annotation import annotate
from abc_perception.wire.stamps import NANOSECONDS

COLOURS = {State.CLEAR: (60, 140, 30), State.LIMITED: (0, 135, 190), State.STOPPED: (40, 40, 220)}
EVERY = 5

path = Path(sys.argv[1])
with Bag(path) as bag:
    states = [(record.time / NANOSECONDS, record.message) for record in bag.records(['/abc/brake'])]
observations = list(Input(path, Bundle.load().hierarchy).observations(recorded=True))
pictures = []
for observation in observations[::EVERY]:
    if observation.frame and observation.levels and observation.time:
        smooth = cv2.medianBlur(observation.frame.picture(), 3)  # Noise would bloat the GIF.
        levels = [observation.levels[level] for level in sorted(observation.levels)]
        picture = annotate(smooth, levels, max_width=480)[60:290]
        brake = next((state for time, state in states if time >= observation.time), states[-1][1])
        state = State(brake.state)
        picture[:24] = COLOURS[state]
        text = f'brake guard: {state.name}  {brake.reason}'
        cv2.putText(
            picture, text, (8, 17), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (255, 255, 255), 1, cv2.LINE_AA
        )
        pictures.append(Image.fromarray(picture[..., ::-1]).quantize(48, Image.Quantize.FASTOCTREE))
pictures[0].save(
    sys.argv[2], save_all=True, append_images=pictures[1:], duration=EVERY * 1000 // 30, loop=0
)
