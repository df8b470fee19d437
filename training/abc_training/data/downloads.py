"""Fetch the data sets from their official addresses."""

import shutil
from pathlib import Path

from torchvision.datasets import CIFAR10, CIFAR100
from torchvision.datasets.utils import download_and_extract_archive

from abc_perception.errors import InputError

_GTSRB = 'https://sid.erda.dk/public/archives/daaeac0d7ce1152aea9b61d9f1e19370'
_GTSDB = 'https://sid.erda.dk/public/archives/ff17dc924eba88d5d01a807357d6614c'
ARCHIVES = {
    # torchvision's own GTSRB class fetches only the competition's 26,640 training pictures.
    'gtsrb': [
        f'{_GTSRB}/GTSRB_Final_{part}.zip' for part in ('Training_Images', 'Test_Images', 'Test_GT')
    ],
    'gtsdb': [f'{_GTSDB}/FullIJCNN2013.zip'],
    'cifar10': [CIFAR10.url],
    'cifar100': [CIFAR100.url],
}


def downloaded(name: str, root: Path) -> Path:
    """Return the data set's folder under `root`, fetching it first if it isn't there.

    The folder gets its name only when it is complete, so a broken download is never trained on.
    """
    folder, partial = root / name, root / f'{name}.partial'
    if not folder.exists():
        for url in ARCHIVES[name]:
            archive = partial / url.rpartition('/')[2]
            if archive.with_suffix('.done').exists():
                continue
            archive.unlink(missing_ok=True)
            try:
                download_and_extract_archive(url, partial, remove_finished=True)
            except Exception as error:  # The network, zipfile and tarfile each have their own.
                raise InputError(
                    f'cannot fetch {url}: {error}. Or name a folder with --{name}'
                ) from error
            archive.with_suffix('.done').touch()
        shutil.move(partial, folder)
    return folder
