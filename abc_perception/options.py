"""The settings of the pipeline that a user may change while it runs."""

from dataclasses import dataclass

from abc_perception.arrays import Box
from abc_perception.errors import InputError

WHOLE_FRAME = (0.0, 0.0, 1.0, 1.0)


@dataclass(frozen=True)
class Options:
    """What a user may change from one frame to the next."""

    threshold: float = 0.0
    """The confidence at which level 1 says urgent. 0 means the bundle's own."""
    search_region: tuple[float, ...] = WHOLE_FRAME
    """Where a sign's centre must lie: left, top, right, bottom, as shares of the frame."""
    sign_size_m: float = 0.0
    """The signs' real width. 0 means unknown, and so no distances."""

    def __post_init__(self) -> None:
        if not 0 <= self.threshold <= 1:
            raise InputError(f'threshold must be from 0 to 1, not {self.threshold}')
        if not 0 <= self.sign_size_m <= 5:
            raise InputError(f'sign_size_m must be from 0 to 5 metres, not {self.sign_size_m}')
        box = self.search_region
        if len(box) != 4 or not (0 <= box[0] < box[2] <= 1 and 0 <= box[1] < box[3] <= 1):
            raise InputError(
                'search_region must be [left, top, right, bottom] as shares of the frame, '
                f'with 0 <= left < right <= 1 and 0 <= top < bottom <= 1, not {list(box)}'
            )

    def covers(self, box: Box, frame_size: tuple[int, int]) -> bool:
        """Whether the box's centre lies in the search region."""
        left, top, right, bottom = self.search_region
        x, y = (box[0] + box[2]) / 2 / frame_size[0], (box[1] + box[3]) / 2 / frame_size[1]
        return left <= x <= right and top <= y <= bottom
