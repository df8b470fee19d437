"""Present a summary in the terminal, as JSON and as one self-contained page."""

import json
from pathlib import Path
from typing import Any

import jinja2

from abc_perception.errors import InputError
from abc_perception.frames.bags.reader import is_bag

DEFAULT_FOLDER = 'abc-report'


def prepare_folder(folder: Path) -> None:
    """Create the report's folder before any time is spent. A recording is never written to."""
    if folder.is_file() or (
        folder.exists() and (folder / 'metadata.yaml').exists() and is_bag(folder)
    ):
        raise InputError(f'{folder} is a file or a bag; name a folder for the report')
    folder.mkdir(parents=True, exist_ok=True)


def as_json(summary: dict[str, Any]) -> str:
    """Return the figures, without the pictures."""
    figures = {key: value for key, value in summary.items() if key != 'latency_curves'}
    figures['errors'] = [
        {k: v for k, v in error.items() if k != 'jpeg'} for error in summary['errors']
    ]
    return json.dumps(figures, indent=2)


def write_report(summary: dict[str, Any], folder: Path) -> None:
    """Write report.json and report.html."""
    (folder / 'report.json').write_text(as_json(summary) + '\n', encoding='utf-8')
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    environment.filters['share'] = _share
    template = environment.from_string(Path(__file__).with_name('report.html').read_text('utf-8'))
    page = folder / 'report.html'
    page.write_text(
        template.render(summary, rows=rows(summary)), encoding='utf-8', errors='replace'
    )


def as_text(summary: dict[str, Any], folder: Path) -> str:
    """Return the summary for the terminal."""
    lines = [f'{summary["source"]}: {summary["method"]}', '']
    lines += [f'  {name:<22}{value}' for name, value in rows(summary)]
    lines += ['', f'  {"Latency in ms":<18}{"p50":>8}{"p95":>8}{"p99":>8}{"max":>8}']
    for level, times in summary['latency_ms'].items():
        cells = (
            [f'{times[key]:8.2f}' for key in ('p50', 'p95', 'p99', 'max')]
            if times
            else ['       -']
        )
        lines.append(f'  {level:<18}{"".join(cells)}')
    lines += [f'Note: {note}' for note in summary['notes']]
    lines += [f'FAILED {failure}' for failure in summary['broken_limits']]
    return '\n'.join([*lines, f'Report: {folder / "report.html"}'])


def rows(summary: dict[str, Any]) -> list[tuple[str, str]]:
    """Return the main figures as names and texts."""
    frames, accuracy, lead = summary['frames'], summary['accuracy'], summary['lead']
    table = [
        (
            'Frames',
            '{total}: {answered} answered, {dropped} dropped, {bad} bad, {urgent} urgent'.format(
                **frames
            ),
        ),
        (
            'Levels skipped',
            ', '.join(f'{level} {n}' for level, n in frames['skipped'].items()) or '-',
        ),
        (
            'Seen most',
            ', '.join(f'{label} {n}' for label, n in list(summary['seen'].items())[:5])
            or 'no signs',
        ),
    ]
    if lead['ms']:
        table.append(
            ('Lead of "urgent"', f'{lead["ms"]["p50"]:.2f} ms before the fine class (median)')
        )
    if lead['frames']:
        table.append(
            (
                'Lead in frames',
                '{mean} on average, at most {max}, over {signs} tracked signs'.format(
                    **lead['frames']
                ),
            )
        )
    if not accuracy:
        return [*table, ('Accuracy', 'not measured: no ground truth')]
    rate = accuracy['false_brakes_per_minute']
    brakes = f'{accuracy["false_brakes"]}' + ('' if rate is None else f' ({rate:.2f} a minute)')
    table += [
        ('Urgent recall', _share(accuracy['urgent_recall'])),
        ('Signs found', _share(accuracy['sign_recall'])),
        ('False frames', _share(accuracy['false_frames'])),
        (
            'False brakes',
            f"{brakes}; {accuracy['false_brakes_in_range']} within the guard's default range",
        ),
        *((f'Accuracy, {level}', _share(share)) for level, share in accuracy['levels'].items()),
    ]
    if precision := accuracy['gtsdb_average_precision']:
        table.append(
            ('GTSDB precision (AP)', ', '.join(f'{k} {100 * v:.1f}' for k, v in precision.items()))
        )
    return table


def _share(share: dict[str, Any]) -> str:
    if share['share'] is None:
        return '-'
    return f'{share["share"]:.2%} ({share["count"]} of {share["total"]})'
