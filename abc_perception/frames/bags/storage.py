"""Open one file or folder of a bag with rosbags, and parse its messages."""

import sys
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from rosbags import rosbag1, rosbag2
from rosbags.serde import SerdeError

from abc_perception.frames.bags.cut_mcap import MendedMcap, is_cut_off
from abc_perception.frames.bags.record import Record
from abc_perception.frames.bags.types import ros1_types, ros2_types

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_ZSTD_MAGIC = b'\x28\xb5\x2f\xfd'


class Storage:
    """Opening and reading raise whatever the storage and codec libraries do."""

    def __init__(self, path: Path) -> None:
        self.is_ros1 = path.is_file() and path.suffix == '.bag'
        self.is_cut_off = path.is_file() and is_cut_off(path)
        mended: Any = MendedMcap(path) if self.is_cut_off else path
        self._reader: Any = rosbag1.Reader(path) if self.is_ros1 else rosbag2.Reader(mended)
        self._reader.open()
        self.topics: dict[str, str] = {
            c.topic: c.msgtype for c in self._reader.connections if c.msgcount
        }
        """The type of each topic that has messages."""
        self.start_time: int = self._reader.start_time
        self.end_time: int = self._reader.end_time

    def close(self) -> None:
        self._reader.close()

    def listed_count(self, topics: Collection[str]) -> int:
        """Return how many messages the metadata or the index promises for these topics."""
        return sum(c.msgcount for c in self._reader.connections if c.topic in topics)

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        if connections := [c for c in self._reader.connections if c.topic in topics]:
            for connection, time, data in self._reader.messages(connections):
                yield Record(connection.topic, time, self._parse(data, connection.msgtype))

    def _parse(self, data: bytes, type_name: str) -> Any:
        try:
            if self.is_ros1:
                return ros1_types().deserialize_ros1(data, type_name)
            if data[:4] == _ZSTD_MAGIC:  # Only the metadata tells of this, and it may be lost.
                data = zstd.decompress(data)
            return ros2_types().deserialize_cdr(data, type_name)
        except (SerdeError, zstd.ZstdError):
            return None
