"""Read the JSON of COCO, LabelMe and Label Studio."""

import json
import math
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from abc_perception.errors import InputError
from abc_perception.evaluation.labels.formats.shapes import (
    box_around,
    box_around_turned,
    checked_box,
    pairs,
    stated_size,
)
from abc_perception.evaluation.labels.formats.table import read_text
from abc_perception.evaluation.labels.truth import Entries, TrueSign


def read_json(path: Path) -> Entries:
    """Yield nothing if the file is JSON of another kind."""
    text = read_text(path)
    try:
        content = json.loads(text)
        if isinstance(content, dict) and 'images' in content and 'annotations' in content:
            yield from _coco(content)
        elif isinstance(content, dict) and 'shapes' in content:
            yield from _labelme(content, path.stem)
        elif isinstance(content, list):
            for task in content:
                if isinstance(task, dict) and 'data' in task:
                    yield from _label_studio(task)
    except KeyError as error:
        raise InputError(f'{path}: an entry lacks {error}') from error
    except (AttributeError, IndexError, RecursionError, TypeError, ValueError) as error:
        raise InputError(f'{path}: {error}') from error


def _coco(content: dict[str, Any]) -> Entries:
    images = {str(image['id']): image for image in content['images']}
    names = {str(category['id']): str(category['name']) for category in content['categories']}
    yield from ((str(image['file_name']), None) for image in images.values())
    for item in content['annotations']:
        image, name = images.get(str(item['image_id'])), names.get(str(item['category_id']))
        if image is None or name is None:
            lacking = 'image' if image is None else 'category'
            raise ValueError(
                f'an annotation names {lacking} {item[f"{lacking}_id"]}, but none has that id'
            )
        if item.get('bbox') or not item.get('segmentation'):
            x, y, width, height = map(float, item['bbox'])
            box = checked_box((x, y, x + width, y + height))
        else:
            points = [point for outline in item['segmentation'] for point in pairs(outline)]
            box = checked_box(box_around(points))
        size = stated_size(image.get('width'), image.get('height'))
        yield str(image['file_name']), TrueSign(name, box, labelled_size=size)


def _labelme(content: dict[str, Any], frame: str) -> Entries:
    yield frame, None
    size = stated_size(content.get('imageWidth'), content.get('imageHeight'))
    for shape in content['shapes']:
        points = shape['points']
        if shape.get('shape_type') == 'circle':
            (x, y), radius = points[0], math.dist(*points)
            points = [(x - radius, y - radius), (x + radius, y + radius)]
        box = checked_box(box_around(points)) if len(points) > 1 else None
        yield frame, TrueSign(str(shape['label']), box, labelled_size=size)


def _label_studio(task: dict[str, Any]) -> Entries:
    """Read a task's last annotation. Its shapes are in percent of the picture."""
    done = [item for item in task.get('annotations', []) if not item.get('was_cancelled')]
    if not done:
        return
    address = task['data'].get('image') or list(task['data'].values())[0]  # noqa: RUF015
    frame = unquote(address.rpartition('?d=')[2].partition('?')[0])
    yield frame, None
    for result in done[-1]['result']:
        if result.get('type') not in ('rectanglelabels', 'polygonlabels'):
            continue
        value, size = result['value'], (result['original_width'], result['original_height'])
        x_scale, y_scale = size[0] / 100, size[1] / 100
        if 'points' in value:
            box = box_around((x * x_scale, y * y_scale) for x, y in value['points'])
        else:
            x, y = value['x'] * x_scale, value['y'] * y_scale
            box = x, y, x + value['width'] * x_scale, y + value['height'] * y_scale
            box = box_around_turned(box, value.get('rotation', 0), (x, y))
        for label in value[result['type']]:
            yield frame, TrueSign(str(label), checked_box(box), labelled_size=stated_size(*size))
