"""Do work that no frame should wait for."""

from collections.abc import Callable
from typing import Generic

from abc_perception.frames.mailbox import Item, Mailbox
from abc_perception.nodes.support.process import Exit


class SideThread(Generic[Item]):
    """Calls `work` with the newest item that was offered, and skips older ones."""

    def __init__(self, shutdown: Exit, work: Callable[[Item], None]) -> None:
        self._mailbox: Mailbox[Item] = Mailbox()
        self._work = work
        self._thread = shutdown.thread(self._run)

    def offer(self, item: Item) -> None:
        self._mailbox.put(item)

    def close(self) -> None:
        """Wait for the item that is being worked on."""
        self._mailbox.close()
        self._thread.join()

    def _run(self) -> None:
        while not self._mailbox.closed:
            if (item := self._mailbox.take(60)) is not None:
                self._work(item)
