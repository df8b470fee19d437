"""Stream messages out of MCAP, sqlite3 and ROS 1 bags, whole or damaged."""

import logging
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rosbags import rosbag1, rosbag2
from rosbags.serde import SerdeError

from abc_perception.errors import InputError
from abc_perception.frames.bags.cut_mcap import MendedMcap, is_cut_off
from abc_perception.frames.bags.types import ros1_types, ros2_types
from abc_perception.frames.ordering import natural_order

_SUFFIXES = ('.mcap', '.db3', '.bag', '.zstd')
_REMEDIES = {
    '.bag': 'If the recording was cut off, run "rosbag reindex" on a copy',
    '.db3': 'If the file was cut off, rescue a copy with the sqlite3 command ".recover"',
    '.zstd': 'Unpack it with "zstd -d", or name the folder that holds its metadata.yaml',
}
_log = logging.getLogger(__name__)


class BagError(InputError):
    """A bag can't be read or written, or lacks what was asked for."""


@dataclass(frozen=True)
class Record:
    """One recorded message."""

    topic: str
    time: int
    """When it was recorded, in nanoseconds."""
    message: Any
    """None if its bytes are not of the topic's type."""


def is_bag(path: Path) -> bool:
    """Whether the path names a bag's file or folder."""
    if path.is_dir():
        return any(child.suffix in _SUFFIXES for child in path.iterdir())
    return path.suffix in _SUFFIXES or path.name == 'metadata.yaml'


class Bag(ExitStack):
    """An open bag. Use it in a `with` block."""

    def __init__(self, path: Path, *, quiet: bool = False) -> None:
        """Open the bag, and list its topics. Damage is logged as a warning unless `quiet`."""
        super().__init__()
        self._log_level = logging.DEBUG if quiet else logging.WARNING
        self.path = path.parent if path.name == 'metadata.yaml' else path
        self.damage: list[str] = []
        """What could not be read."""
        self._readers: list[Any] = []
        files, faults = _storage_files(self.path), []
        # The metadata is tried first, as only it tells of compression.
        if (self.path / 'metadata.yaml').is_file() and (fault := self._open(self.path)):
            faults.append(fault)
        if not self._readers:
            faults += filter(None, map(self._open, files))
        if not self._readers:
            raise BagError(' '.join(faults))
        for fault in faults:
            self._note_damage(fault)
        self.topics: dict[str, str] = {
            connection.topic: connection.msgtype
            for reader in self._readers
            for connection in reader.connections
            if connection.msgcount
        }
        """The type of each topic that has messages."""

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        """Yield these topics' messages in recorded order, as far as they can be read."""
        for reader in self._readers:
            connections = [c for c in reader.connections if c.topic in topics]
            is_ros1 = isinstance(reader, rosbag1.Reader)
            parse = ros1_types().deserialize_ros1 if is_ros1 else ros2_types().deserialize_cdr
            try:
                for connection, time, data in reader.messages(connections) if connections else ():
                    try:
                        message = parse(data, connection.msgtype)
                    except SerdeError:
                        message = None
                    yield Record(connection.topic, time, message)
            except Exception as error:  # Each storage and codec library has its own errors.
                self._note_damage(f'{self.path} is damaged, and was read only in part: {error}')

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


def _storage_files(path: Path) -> list[Path]:
    if not path.exists():
        raise BagError(f'{path} does not exist')
    if not path.is_dir():
        return [path]
    files = natural_order(child for child in path.iterdir() if child.suffix in _SUFFIXES)
    if not files:
        raise BagError(f'{path} holds no bag files ({", ".join(_SUFFIXES)})')
    if len(files) > 1 and all(file.suffix == '.bag' for file in files):
        raise BagError(f'{path} holds several bags. Name one: {", ".join(f.name for f in files)}')
    return files
