"""A camera and a planner around the perception node."""

from abc_msgs.msg import HierarchicalPrediction as Prediction
from diagnostic_msgs.msg import DiagnosticArray
from sensor_msgs.msg import Image

from abc_perception.nodes.support.image_messages import image_message, jpeg_message
from abc_perception.nodes.support.ros_messages import header_now
from drawn import frame_with


def is_ok(message):
    return message.status == Prediction.OK


class Rig:
    """It collects every level and the diagnostics."""

    def __init__(self, probe, kind=Image, topic='camera/image_raw', qos=10):
        self.probe = probe
        self.levels = [probe.collect(Prediction, f'abc/level{level}') for level in (1, 2, 3)]
        self.diagnostics = probe.collect(DiagnosticArray, 'diagnostics')
        self.camera = probe.publisher(kind, topic, qos)
        self._encode = image_message if kind is Image else jpeg_message

    def connect(self):
        """Send empty frames until one is answered at every level."""
        timer = self.stream(frame_with(), 0.1)
        self.probe.until(lambda: all(any(map(is_ok, level)) for level in self.levels))
        timer.cancel()
        return self

    def send(self, picture, header=None):
        header = header or header_now(self.probe.node, 'front')
        self.camera.publish(self._encode(picture, header))
        return header

    def stream(self, picture, period):
        return self.probe.every(period, lambda: self.send(picture))

    def answer(self, header, level):
        return next(
            (message for message in self.levels[level - 1] if message.header == header), None
        )

    def ask(self, picture, header=None):
        header = self.send(picture, header)
        return [self.probe.until(lambda n=level: self.answer(header, n)) for level in (1, 2, 3)]

    def status(self, condition):
        return self.probe.next(
            self.diagnostics, lambda message: condition(message.status[0])
        ).status[0]
