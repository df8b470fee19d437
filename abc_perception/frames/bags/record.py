"""One message of a bag."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Record:
    """A message with its topic and time."""

    topic: str
    time: int
    """When it was recorded, in nanoseconds."""
    message: Any
    """None if its bytes are not of the topic's type."""
