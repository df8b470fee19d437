"""Write a model's predictions as labels, so that people correct boxes and don't draw them."""

import json
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from abc_perception.arrays import Picture
from abc_perception.frames.encoding import as_picture_file
from abc_perception.frames.sources import Frame
from abc_perception.hierarchy import UNKNOWN, Hierarchy
from abc_perception.results import LevelResult

FORMATS = ('yolo', 'coco')


@dataclass(frozen=True)
class _Picture:
    name: str
    result: LevelResult


class LabelExport:
    """Fills a folder with upright pictures in `images/`, and at the end with their labels."""

    def __init__(self, folder: Path, hierarchy: Hierarchy, label_format: str) -> None:
        self._folder, self._format = folder, label_format
        self._classes = [*hierarchy.levels[-1].labels, UNKNOWN]
        self._pictures: dict[str, _Picture] = {}
        (folder / 'images').mkdir()

    def add(self, stem: str, frame: Frame, picture: Picture, result: LevelResult) -> None:
        """Write the frame's picture under a name that `stem` starts, and keep its last level."""
        name, copies = stem, 1
        while name.casefold() in self._pictures:
            copies += 1
            name = f'{stem}-{copies}'
        suffix, content = as_picture_file(frame, picture, lossless=False)
        (self._folder / 'images' / f'{name}{suffix}').write_bytes(content)
        self._pictures[name.casefold()] = _Picture(f'{name}{suffix}', result)

    def write_labels(self) -> None:
        """Write the labels of the pictures so far."""
        (self._write_coco if self._format == 'coco' else self._write_yolo)()

    def _write_yolo(self) -> None:
        """Label Studio reads the folder. CVAT wants the same labels as an archive."""
        classes = _lines(self._classes)
        (self._folder / 'classes.txt').write_text(classes, encoding='utf-8')
        (self._folder / 'labels').mkdir()
        with zipfile.ZipFile(self._folder / 'cvat.zip', 'x', zipfile.ZIP_DEFLATED) as archive:
            settings = [f'classes = {len(self._classes)}', 'names = obj.names', 'train = train.txt']
            archive.writestr('obj.data', _lines(settings))
            archive.writestr('obj.names', classes)
            listed = [f'obj_train_data/{picture.name}' for picture in self._pictures.values()]
            archive.writestr('train.txt', _lines(listed))
            for picture in self._pictures.values():
                name, rows = Path(picture.name).with_suffix('.txt'), self._yolo_rows(picture.result)
                (self._folder / 'labels' / name).write_text(rows, encoding='utf-8')
                archive.writestr(f'obj_train_data/{name}', rows)

    def _yolo_rows(self, result: LevelResult) -> str:
        width, height = result.image_size
        return _lines(
            [
                f'{self._classes.index(sign.label)} '
                f'{(sign.box[0] + sign.box[2]) / 2 / width:.6f} '
                f'{(sign.box[1] + sign.box[3]) / 2 / height:.6f} '
                f'{sign.width / width:.6f} {sign.height / height:.6f}'
                for sign in result.signs
            ]
        )

    def _write_coco(self) -> None:
        images: list[dict[str, object]] = []
        annotations: list[dict[str, object]] = []
        for image_id, picture in enumerate(self._pictures.values(), 1):
            width, height = picture.result.image_size
            images.append(
                {'id': image_id, 'file_name': picture.name, 'width': width, 'height': height}
            )
            for sign in picture.result.signs:
                annotations.append(
                    {
                        'id': len(annotations) + 1,
                        'image_id': image_id,
                        'category_id': self._classes.index(sign.label) + 1,
                        'bbox': [*sign.box[:2], sign.width, sign.height],
                        'area': sign.width * sign.height,
                        'segmentation': [],
                        'iscrowd': 0,
                    }
                )
        categories = [{'id': number, 'name': name} for number, name in enumerate(self._classes, 1)]
        content = {
            'info': {'description': 'Model-labelled by abc_perception'},
            'licenses': [],
            'categories': categories,
            'images': images,
            'annotations': annotations,
        }
        file = self._folder / 'annotations' / 'instances_default.json'  # As CVAT names it.
        file.parent.mkdir()
        file.write_text(json.dumps(content), encoding='utf-8')


def _lines(lines: Sequence[str]) -> str:
    return ''.join(f'{line}\n' for line in lines)
