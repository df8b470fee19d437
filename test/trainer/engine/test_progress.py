from abc_training.engine import progress


def test_a_log_gets_whole_lines(capsys, monkeypatch):
    monkeypatch.setattr(progress, 'LOG_EVERY_S', 0)
    assert list(progress.progress('ab', 'mining', 2)) == ['a', 'b']
    first, second = capsys.readouterr().err.split('\n')[:-1]
    assert first.startswith('mining:  50% 1/2')
    assert second.startswith('mining: 100% 2/2')
