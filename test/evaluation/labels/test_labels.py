from pathlib import Path

import pytest

from abc_perception.errors import InputError
from abc_perception.evaluation.labels.matching import Labels
from abc_perception.frames.sources import Frame
from abc_perception.hierarchy import Hierarchy
from drawn import HIERARCHY

CLEAN = 'frame,label,x1,y1,x2,y2\n0007.jpg,stop,64,48,128,96\n'
FRAME = Frame('0007.jpg', 0, file=Path('frames/0007.jpg'))
VOC = '<annotation><object><name>Stop Sign</name><bndbox><xmin>64</xmin><ymin>48</ymin><xmax>128</xmax><ymax>96</ymax></bndbox></object></annotation>'  # noqa: E501


def read(folder, files, renamed=None):
    for name, text in files.items():
        (folder / name).write_bytes(text.encode())
    path = folder / 'labels.csv' if 'labels.csv' in files else folder
    return Labels(str(path), HIERARCHY, renamed or {})


@pytest.mark.parametrize(
    'files',
    [
        {'labels.csv': CLEAN},
        {
            'labels.csv': '\ufeffRace 3;;\r\n\r\nFrame;LABEL;X1;Y1;X2;Y2\r\n'
            ';;;;;\r\n7; Stop ;64,0;48;128;96\r\n'
        },
        {
            'labels.csv': 'class\tnote\txmin\tymin\txmax\tymax\tFile name\n'
            '14\t"a\tb"\t64\t48\t128\t96\tC:\\run\\0007.JPG'
        },
        {'gt.txt': '00007.ppm;64;48;127;95;14\n00007.ppm;64;48;127;95;14\n'},
        {'0007.xml': VOC},
        {'0007.txt': '1 0.15 0.15 0.1 0.1\n', 'classes.txt': 'person\r\nstop\r\n'},
        {'0007.txt': '1 0.15 0.15 0.1 0.1\n', 'data.yaml': 'names: {0: person, 1: stop}'},
    ],
)
def test_every_format_gives_the_same_sign(tmp_path, files):
    (sign,) = read(tmp_path, files).signs_of(FRAME)
    assert sign.label == 'stop'
    assert sign.in_pixels((640, 480)).box == pytest.approx((64, 48, 128, 96))


@pytest.mark.parametrize(
    ('files', 'cause'),
    [
        ({'labels.csv': 'a,b\n1,2'}, 'no header row'),
        ({'labels.csv': CLEAN + '8,stop,1,2,x,4'}, 'line 3: a box needs four numbers'),
        ({'labels.csv': CLEAN + '8,stop,9,2,3,4'}, 'x1 < x2'),
        ({'labels.csv': CLEAN + '8,stop,1.045,20,1.177,138'}, 'ungrouped pixels'),
        ({'labels.csv': 'frame,label,x1,y1\n'}, 'all or none'),
        ({'labels.csv': 'frame,label\n1,halt'}, '--rename'),
        ({'0007.txt': '0 0.5 0.5 0.1 0.1'}, 'class names'),
        ({'0007.txt': '0 320 200 10 10', 'classes.txt': 'stop'}, 'shares of the frame'),
        ({'0007.xml': VOC[:40]}, r'0007\.xml'),
    ],
)
def test_faults_are_named(tmp_path, files, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, files)


def test_unused_labels_are_reported(tmp_path):
    labels = read(
        tmp_path, {'labels.csv': 'frame,label\n7,halt\n7,person\n8,yield'}, {'Halt': 'stop'}
    )
    with pytest.raises(InputError, match='no frame matches'):
        labels.notes()
    assert [sign.label for sign in labels.signs_of(FRAME)] == ['stop']
    unmatched, foreign = labels.notes()
    assert '1 labelled frames' in unmatched
    assert 'person (1)' in foreign


def test_gtsdb_ids_follow_the_names_of_a_model_with_its_own_numbers(tmp_path):
    own = Hierarchy.from_spec({'urgent': [], 'classes': {'Stop': 0, 'parking': 1}})
    (tmp_path / 'gt.txt').write_text('00000.ppm;1;1;30;30;14\n00000.ppm;50;1;80;30;1\n')
    labels = Labels(str(tmp_path / 'gt.txt'), own, {})
    assert [sign.label for sign in labels.signs_of(Frame('', 0))] == ['Stop']
