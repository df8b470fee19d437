"""Stream messages out of MCAP, sqlite3 and ROS 1 bags, whole or damaged."""

import logging
import sys
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path
from typing import Any

from rosbags import rosbag1, rosbag2
from rosbags.serde import SerdeError

from abc_perception.frames.bags.cut_mcap import MendedMcap, is_cut_off
from abc_perception.frames.bags.parts import (
    METADATA,
    BagError,
    bag_path,
    is_bag,
    missing_parts,
    several_bags,
    storage_files,
)
from abc_perception.frames.bags.record import Record
from abc_perception.frames.bags.types import IMAGE, ros1_types, ros2_types
from abc_perception.frames.bags.video import VIDEO_TYPES, VideoDecoder, video_codec
from abc_perception.wire.stamps import NANOSECONDS

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ['Bag', 'BagError', 'Record', 'is_bag']

_REMEDIES = {
    '.bag': 'If the recording was cut off, run "rosbag reindex" on a copy',
    '.db3': 'If the file was cut off, rescue a copy with the sqlite3 command ".recover"',
    '.zstd': 'Unpack it with "zstd -d", or name the folder that holds its metadata.yaml',
}
_ZSTD_MAGIC = b'\x28\xb5\x2f\xfd'
_LONGEST_SEAM = 10 * NANOSECONDS
"""ROS 1 files that lie further apart in time are separate recordings, and not parts of one."""
_log = logging.getLogger(__name__)


class Bag(ExitStack):
    """An open bag. Use it in a `with` block."""

    def __init__(self, path: Path, *, quiet: bool = False) -> None:
        """Open the bag, and list its topics. Damage is logged as a warning unless `quiet`."""
        super().__init__()
        self._log_level = logging.DEBUG if quiet else logging.WARNING
        self.path = bag_path(path)
        self.damage: list[str] = []
        """What could not be read."""
        self.notes: list[str] = []
        """What was left out though nothing is damaged."""
        self._readers: list[Any] = []
        try:
            self._open_parts()
        except BagError:
            self.close()
            raise
        self.topics: dict[str, str] = {
            connection.topic: IMAGE if connection.msgtype in VIDEO_TYPES else connection.msgtype
            for reader in self._readers
            for connection in reader.connections
            if connection.msgcount
        }
        """The type of each topic that has messages. A video stream is read as images."""

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        """Yield these topics' messages in recorded order, as far as they can be read."""
        decoders: dict[str, VideoDecoder] = {}
        for reader in self._readers:
            for record in self._records_of(reader, topics):
                if codec := video_codec(record.message):
                    if record.topic not in decoders:
                        decoders[record.topic] = VideoDecoder(record.topic, codec)
                    yield from decoders[record.topic].decode(record)
                else:
                    yield record
        for topic, decoder in decoders.items():
            yield from decoder.flush()
            if decoder.first_picture is None:
                raise BagError(f'the video on {topic} has no key frame that can be decoded')
            if decoder.first_picture:
                self.notes.append(
                    f'{decoder.first_picture} messages on {topic} come before its first key '
                    'frame, and are left out'
                )
            if decoder.damaged:
                self._note_damage(f'{decoder.damaged} packets of the video on {topic} are damaged')

    def _records_of(self, reader: Any, topics: Collection[str]) -> Iterator[Record]:
        connections = [c for c in reader.connections if c.topic in topics]
        if not connections:
            return
        count, expected = 0, sum(connection.msgcount for connection in connections)
        try:
            for connection, time, data in reader.messages(connections):
                count += 1
                yield Record(connection.topic, time, self._parse(reader, connection, data))
        except Exception as error:  # Each storage and codec library has its own errors.
            self._note_damage(f'{self.path} is damaged, and was read only in part: {error}')
        else:
            if count < expected:
                self._note_damage(f'{self.path} lacks {expected - count} messages that it lists')

    def _parse(self, reader: Any, connection: Any, data: bytes) -> Any:
        try:
            if isinstance(reader, rosbag1.Reader):
                return ros1_types().deserialize_ros1(data, connection.msgtype)
            if data[:4] == _ZSTD_MAGIC:  # Only the metadata tells of this, and it may be lost.
                data = zstd.decompress(data)
            return ros2_types().deserialize_cdr(data, connection.msgtype)
        except (SerdeError, zstd.ZstdError):
            self._note_damage(f'some messages on {connection.topic} are corrupt')
            return None

    def _open_parts(self) -> None:
        files, faults = storage_files(self.path), []
        # The metadata is tried first, as only it tells how whole files are compressed.
        if (self.path / METADATA).is_file() and (fault := self._open(self.path)):
            faults.append(fault)
        if not self._readers:
            faults += filter(None, map(self._open, files))
            faults += missing_parts(self.path) if self.path.is_dir() else []
        if not self._readers:
            raise BagError(' '.join(faults))
        for fault in faults:
            self._note_damage(fault)
        if all(isinstance(reader, rosbag1.Reader) for reader in self._readers):
            self._order_ros1_parts(files, may_have_gaps=bool(faults))

    def _order_ros1_parts(self, files: list[Path], *, may_have_gaps: bool) -> None:
        self._readers.sort(key=lambda reader: reader.start_time)
        for earlier, later in pairwise(r for r in self._readers if r.message_count):
            seam = later.start_time - earlier.end_time
            overlaps = seam < -NANOSECONDS or later.end_time <= earlier.end_time
            if overlaps or (seam > _LONGEST_SEAM and not may_have_gaps):
                raise several_bags(self.path, files)

    def _open(self, part: Path) -> str:
        """Add a reader for a file or folder, or return why that failed."""
        try:
            self._readers.append(self.enter_context(self._reader(part)))
        except Exception as error:  # Each storage and codec library has its own errors.
            cause = str(error).rstrip('.')
            return f'cannot read {part}: {cause}. {_REMEDIES.get(part.suffix, "")}'.strip()
        return ''

    def _reader(self, part: Path) -> Any:
        if part.is_file() and part.suffix == '.bag':
            return rosbag1.Reader(part)
        if part.is_file() and is_cut_off(part):
            self._note_damage(f'{part} was cut off; reading it as far as it goes')
            return rosbag2.Reader(MendedMcap(part))  # type: ignore[arg-type]
        return rosbag2.Reader(part)

    def _note_damage(self, text: str) -> None:
        if text not in self.damage:
            self.damage.append(text)
            _log.log(self._log_level, text)
