"""Read ground truth in the CSV, GTSDB, Pascal VOC and YOLO formats."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from abc_perception.errors import InputError
from abc_perception.evaluation.datasets.gtsdb import read_signs
from abc_perception.evaluation.datasets.gtsrb import labels_by_id
from abc_perception.evaluation.labels.table import checked_box, read_table, read_text
from abc_perception.evaluation.labels.truth import TrueSign
from abc_perception.hierarchy import Hierarchy
from abc_perception.yaml_file import read_yaml

Entries = Iterator[tuple[str, TrueSign | None]]
"""A frame's name or number, with one of its signs or with None."""

_YOLO_NAME_LISTS = ('classes.txt', 'obj.names')


def read_label_entries(path: Path, hierarchy: Hierarchy) -> Entries:
    """Read a CSV file or GTSDB's gt.txt, or a folder of VOC or YOLO files."""
    if not path.exists():
        raise InputError(f'{path} does not exist')
    if path.is_file():
        return _gtsdb(path, hierarchy) if path.name == 'gt.txt' else read_table(path)
    if (path / 'gt.txt').is_file():
        return _gtsdb(path / 'gt.txt', hierarchy)
    if files := _files(path, '.xml'):
        return (entry for file in files for entry in _voc(file))
    if files := [file for file in _files(path, '.txt') if file.name not in _YOLO_NAME_LISTS]:
        names = _yolo_names(path)
        return (entry for file in files for entry in _yolo(file, names))
    raise InputError(f'{path} holds no gt.txt, and no VOC (.xml) or YOLO (.txt) labels')


def _files(folder: Path, suffix: str) -> list[Path]:
    return sorted(
        file
        for file in folder.rglob('*')
        if file.suffix.lower() == suffix and not file.name.lower().startswith(('.', 'readme'))
    )


def _gtsdb(path: Path, hierarchy: Hierarchy) -> Entries:
    labels = labels_by_id(hierarchy)
    for number, signs in read_signs(path).items():
        for x1, y1, x2, y2, class_id in sorted(signs):
            yield str(number), TrueSign(labels.get(class_id, f'GTSRB {class_id}'), (x1, y1, x2, y2))


def _voc(path: Path) -> Entries:
    yield path.stem, None
    try:
        for item in ElementTree.parse(path).iterfind('object'):
            corners = [
                item.findtext(f'bndbox/{tag}', '') for tag in ('xmin', 'ymin', 'xmax', 'ymax')
            ]
            yield path.stem, TrueSign(item.findtext('name', '').strip(), checked_box(corners))
    except (ElementTree.ParseError, ValueError) as error:
        raise InputError(f'{path}: {error}') from error


def _yolo_names(folder: Path) -> dict[int, str]:
    """Find the class names. YOLO's ids are each project's own, so they are never guessed."""
    for place in (folder, *folder.absolute().parents[:2]):
        for name in _YOLO_NAME_LISTS:
            if (place / name).is_file():
                return dict(enumerate(map(str.strip, read_text(place / name).strip().splitlines())))
        if (place / 'data.yaml').is_file():
            names = read_yaml(place / 'data.yaml').get('names', [])
            pairs = names.items() if isinstance(names, dict) else enumerate(names)
            return {index: str(name) for index, name in pairs}
    raise InputError(
        f'the YOLO labels in {folder} need their class names: add classes.txt or data.yaml'
    )


def _yolo(path: Path, names: dict[int, str]) -> Entries:
    yield path.stem, None
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if not line.strip():
            continue
        try:
            class_id, x, y, width, height = map(float, line.split())
            if not (0 <= x <= 1 and 0 <= y <= 1 and 0 < width <= 1.1 and 0 < height <= 1.1):
                raise ValueError('they must be shares of the frame')
            if class_id not in names:
                raise ValueError(f'class {class_id:g} has no name')
        except ValueError as error:
            raise InputError(
                f'{path}, line {number}: expected "class x y width height": {error}'
            ) from error
        box = x - width / 2, y - height / 2, x + width / 2, y + height / 2
        yield path.stem, TrueSign(names[int(class_id)], box, relative=True)
