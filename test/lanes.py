"""A pytest plugin for `--dist loadgroup`: tests that could disturb each other share a process.

The tests of live nodes run one after another, so no two meet on a ROS domain. The trainer's tests
share models that are slow to train. All others go to whichever process is free.
"""

from pathlib import Path

import pytest

LANES = {'nodes': 'ros', 'launch_files': 'ros', 'trainer': 'trainer'}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        folder = Path(str(item.fspath)).relative_to(Path(__file__).parent).parts[0]
        if folder in LANES:
            item.add_marker(pytest.mark.xdist_group(LANES[folder]))
