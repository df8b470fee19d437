"""Decide when a frame's later levels give way."""

MAX_CUT_IN_A_ROW = 3
"""After this many frames cut short, the next one runs to its last level, whatever is waiting."""


class AnytimePolicy:
    """Later levels yield to a deadline or a newer frame, but are not starved."""

    def __init__(self) -> None:
        """Start as if a frame were overdue, so that the first sign gets its fine class."""
        self._cut_in_a_row = MAX_CUT_IN_A_ROW

    def gives_way(self, *, elapsed_ms: float, deadline_ms: float, newer_frame: bool) -> bool:
        """Before a later stage: say whether to drop the rest of the frame. Deadline 0 is none."""
        pressed = newer_frame or 0 < deadline_ms <= elapsed_ms
        if pressed and self._cut_in_a_row < MAX_CUT_IN_A_ROW:
            self._cut_in_a_row += 1
            return True
        return False

    def completed(self) -> None:
        """Note that a frame with signs reached its last level."""
        self._cut_in_a_row = 0
