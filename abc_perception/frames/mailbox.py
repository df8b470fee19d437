"""Hand the newest item from one thread to another."""

import threading
from typing import Generic, TypeVar

Item = TypeVar('Item')


class Mailbox(Generic[Item]):
    """Holds one item. A newer one takes its place."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._item: Item | None = None
        self.closed = False

    @property
    def full(self) -> bool:
        """Whether an item is waiting."""
        return self._item is not None

    def put(self, item: Item) -> bool:
        """Store the item, and return whether that dropped an older one."""
        with self._changed:
            dropped, self._item = self.full, item
            self._changed.notify()
        return dropped

    def take(self, timeout: float) -> Item | None:
        """Wait for an item. Return None after `timeout` seconds, or once the mailbox is closed."""
        with self._changed:
            self._changed.wait_for(lambda: self.full or self.closed, timeout)
            item, self._item = self._item, None
        return None if self.closed else item

    def close(self) -> None:
        """Make `take` return None, now and from now on."""
        with self._changed:
            self.closed = True
            self._changed.notify()
