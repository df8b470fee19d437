import json
import zipfile

import cv2
import pytest

from abc_perception.commands.cli import main
from drawn import LIMIT_30, frame_with, stop_frame


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Three frames and their labels, in the working directory."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / 'frames').mkdir()
    for name, frame in {
        '2': stop_frame(),
        '9': frame_with(),
        '10': frame_with((LIMIT_30, 100, 90, 50)),
    }.items():
        cv2.imwrite(f'frames/{name}.png', frame)
    (tmp_path / 'labels.csv').write_text(
        'frame,label,x1,y1,x2,y2\n2,stop,440,120,496,176\n10,1,100,90,150,140\n'
    )
    return tmp_path


@pytest.fixture
def run(capsys):
    def run(*arguments, status=0):
        assert main([str(argument) for argument in arguments]) == status
        return capsys.readouterr()

    return run


def lines(output):
    return [json.loads(line) for line in output.out.splitlines()]


def test_predict_prints_a_line_for_each_frame_in_natural_order(run):
    stop, empty, limit = lines(run('predict', 'frames', '--json'))
    assert stop['source'] == 'frames/2.png'
    assert stop['signs'][0]['box'] == pytest.approx([440, 120, 496, 176], abs=5)
    levels = [
        (level['label'], level['class_id'], level['urgent']) for level in stop['signs'][0]['levels']
    ]
    assert levels == [('urgent', 0, True), ('give_way', 0, True), ('stop', 14, True)]
    assert (empty['signs'], limit['urgent']) == ([], False)


def test_crops_always_give_one_labelled_sign(run):
    (line,) = lines(run('predict', 'frames/9.png', '--crops', '--json'))
    assert [level['class_id'] >= 0 for sign in line['signs'] for level in sign['levels']] == [
        True
    ] * 3


def test_a_bad_picture_is_reported_and_the_rest_are_read(run, folder):
    (folder / 'frames' / '3.jpg').write_text('no picture')
    output = run('predict', 'frames', '--json', status=1)
    assert [line['status'] for line in lines(output)] == ['OK', 'BAD_FRAME', 'OK', 'OK']
    assert '3.jpg' in output.err


def test_a_video_is_tracked(run):
    video = cv2.VideoWriter('drive.avi', cv2.VideoWriter_fourcc(*'MJPG'), 30, (640, 480))
    for _ in range(4):
        video.write(stop_frame())
    video.release()
    assert [
        line['signs'][0]['track_id'] for line in lines(run('predict', 'drive.avi', '--json'))
    ] == [1] * 4


def test_annotated_pictures_overwrite_nothing(run, folder):
    run('predict', 'frames', '--annotate', 'drawn')
    assert len(list((folder / 'drawn').iterdir())) == 3
    assert 'not empty' in run('predict', 'frames', '--annotate', 'frames', status=2).err


@pytest.mark.parametrize('command', ['predict', 'evaluate', 'bench'])
@pytest.mark.parametrize('path', ['absent.jpg', 'labels.csv'])
def test_what_is_no_source_is_refused(run, command, path):
    assert path in run(command, path, status=2).err


@pytest.mark.parametrize('raw', [[], ['--raw']])
def test_a_bag_made_from_frames_scores_as_the_frames_do(run, raw):
    run('make-bag', 'frames', 'bag', '--labels', 'labels.csv', *raw)
    from_bag = json.loads(run('evaluate', 'bag', '--json').out)['accuracy']
    from_frames = json.loads(run('evaluate', 'frames', '--labels', 'labels.csv', '--json').out)[
        'accuracy'
    ]
    assert from_bag['levels'] == from_frames['levels']
    assert from_bag['levels']['level3'] == {'count': 2, 'total': 2, 'share': 1}


def test_a_recording_is_never_overwritten(run, folder):
    run('make-bag', 'frames', 'bag')
    before = {path: path.read_bytes() for path in (folder / 'bag').iterdir()}
    run('make-bag', 'frames', 'bag', status=2)
    run('evaluate', 'bag', '--out', 'bag', status=2)
    assert {path: path.read_bytes() for path in (folder / 'bag').iterdir()} == before


def test_limits_set_the_exit_status(run):
    run(
        'evaluate',
        'frames',
        '--labels',
        'labels.csv',
        '--min-urgent-recall',
        1,
        '--min-accuracy',
        1,
        '--max-false-frames',
        0,
    )
    assert (
        'FAILED max_false_frames'
        in run('evaluate', 'frames', '--labels', 'none', '--max-false-frames', 0, status=1).out
    )
    run('evaluate', 'frames', '--min-urgent-recall', 95, status=2)


def test_the_page_is_self_contained_and_names_stay_text(run, folder):
    (folder / 'frames' / '2.png').rename(folder / 'frames' / '<script>.png')
    run('evaluate', 'frames', '--labels', 'none')
    page = (folder / 'abc-report' / 'report.html').read_text()
    assert '&lt;script&gt;' in page
    assert '<script' not in page
    assert page.count('src="') == page.count('src="data:') == 1


def test_bench_names_the_hardware_and_times_each_level(run):
    result = json.loads(run('bench', '--runs', 5, '--json').out)
    assert result['hardware']['cores'] >= 1
    assert result['ms']['level3']['count'] == result['ms']['stage1']['count'] == 5


def test_the_shipped_model_on_real_crops(run, samples):
    zipfile.ZipFile(samples / 'gtsrb-test-fifth.zip').extractall('gtsrb')
    accuracy = json.loads(run('evaluate', 'gtsrb', '--json').out)['accuracy']
    assert accuracy['frames'] == 2526
    assert accuracy['levels']['level3']['share'] >= 0.985
    assert accuracy['urgent_recall']['share'] >= 0.993


def test_the_shipped_model_on_real_roads(run, samples):
    accuracy = json.loads(run('evaluate', samples / 'gtsdb-test-fifth', '--json').out)['accuracy']
    assert accuracy['urgent_recall']['total'] == 8
    assert accuracy['urgent_recall']['count'] >= 7
    assert accuracy['false_frames']['count'] <= 1
    assert accuracy['sign_recall']['share'] >= 0.9
