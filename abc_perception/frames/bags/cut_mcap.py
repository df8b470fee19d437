"""Present an MCAP file that was cut off, as by a power loss, as a whole one. It stays unchanged."""

import io
from pathlib import Path
from typing import Any

_MAGIC = b'\x89MCAP0\r\n'
_FOOTER = b'\x02' + (20).to_bytes(8, 'little') + bytes(20) + _MAGIC
"""A footer record that points to no index, so a reader scans the records."""
_DATA_RECORDS = {0x01, 0x03, 0x04, 0x05, 0x06, 0x07, 0x09, 0x0C}


def is_cut_off(path: Path) -> bool:
    """Whether the file starts like MCAP but doesn't end like it."""
    with path.open('rb') as stream:
        if stream.read(len(_MAGIC)) != _MAGIC:
            return False
        stream.seek(-len(_MAGIC), io.SEEK_END)
        return stream.read() != _MAGIC


class MendedMcap:
    """Stands in for the file's path: its complete records, and then a footer."""

    suffix = '.mcap'

    def __init__(self, path: Path) -> None:
        """Find the end of the last complete record."""
        self._path, self._end = path, len(_MAGIC)
        with path.open('rb') as stream:
            size = _written_size(stream)
            while stream.seek(self._end) + 9 <= size:
                head = stream.read(9)
                end = self._end + 9 + int.from_bytes(head[1:], 'little')
                if head[0] not in _DATA_RECORDS or end > size:
                    break
                self._end = end

    def exists(self) -> bool:
        return True

    def is_dir(self) -> bool:
        return False

    def open(self, mode: str) -> io.BufferedReader:
        return io.BufferedReader(_MendedStream(self._path, self._end))


def _written_size(stream: io.BufferedReader) -> int:
    """Leave out the zeros with which a file system pads what it had no time to write."""
    end = stream.seek(0, io.SEEK_END)
    while end:
        start = stream.seek(max(end - 2**16, 0))
        if written := stream.read(end - start).rstrip(b'\0'):
            return start + len(written)
        end = start
    return 0


class _MendedStream(io.RawIOBase):
    def __init__(self, path: Path, end: int) -> None:
        self._file, self._end = io.FileIO(path), end

    def readable(self) -> bool:
        return True

    seekable = readable

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_END:
            return self._file.seek(self._end + len(_FOOTER) + offset)
        return self._file.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        position = self._file.tell()
        if position < self._end:
            return self._file.readinto(memoryview(buffer)[: self._end - position]) or 0
        rest = _FOOTER[position - self._end :][: len(buffer)]
        buffer[: len(rest)] = rest
        self._file.seek(len(rest), io.SEEK_CUR)
        return len(rest)

    def close(self) -> None:
        self._file.close()
        super().close()
