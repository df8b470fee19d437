"""Print counts in columns."""

from collections.abc import Mapping, Sequence


def columns_of(title: str, headings: Sequence[str], rows: Mapping[str, Sequence[int]]) -> str:
    width = max(map(len, [title, *rows])) + 4
    lines = [title.ljust(width) + ''.join(f'{heading:>10}' for heading in headings)]
    lines += [
        f'  {name}'.ljust(width) + ''.join(f'{count:>10}' for count in counts)
        for name, counts in rows.items()
    ]
    return '\n'.join(lines)
