"""A trained model on disk: ONNX files, and a manifest that says how to run them."""

from __future__ import annotations

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from abc_perception.errors import InputError
from abc_perception.hierarchy import Hierarchy

FORMAT_VERSION = 1
MANIFEST = 'manifest.json'
PROPOSER = 'proposer.onnx'
CPU_PROPOSER = 'proposer_int8.onnx'
"""Optional. It is faster on CPUs, but GPUs can't run it."""
SHIPPED = Path(__file__).parent / 'models' / 'driving'


class BundleError(InputError):
    """The bundle is missing, damaged or of a newer format."""


@dataclass(frozen=True)
class Thresholds:
    """The probabilities at which the pipeline believes its networks."""

    proposal: float
    """A candidate is cropped."""
    sign: float
    """A crop is a sign and not background."""
    urgent: float
    """Level 1 calls a sign urgent."""
    label: float
    """Any other label is given instead of `unknown`."""

    def __post_init__(self) -> None:
        """Refuse what is no probability."""
        for name, value in asdict(self).items():
            if not isinstance(value, int | float) or not 0 < value <= 1:
                raise InputError(f'the {name} threshold must be above 0 and at most 1, not {value}')


@dataclass(frozen=True)
class Preprocessing:
    """How crops are cut. Normalisation is part of the ONNX graphs, which take uint8 BGR."""

    crop_size: int
    crop_margin: float


@dataclass(frozen=True)
class Bundle:
    """Everything needed to run a model, held in memory."""

    hierarchy: Hierarchy
    preprocessing: Preprocessing
    thresholds: Thresholds
    rejects_background: bool
    """Whether stage 1 has a last output for "no sign". Without it, there is no proposer."""
    networks: dict[str, bytes] = field(repr=False)
    about: dict[str, Any]
    """The training recipe, data credits and measured scores."""

    @classmethod
    def load(cls, path: Path | str = '') -> Bundle:
        """Read a bundle, by default the shipped one, and check every file against the manifest."""
        folder = Path(path).expanduser() if path else SHIPPED
        try:
            manifest = json.loads((folder / MANIFEST).read_bytes())
            if manifest['format_version'] != FORMAT_VERSION:
                raise BundleError(
                    f'it has format {manifest["format_version"]}, but this release reads format '
                    f'{FORMAT_VERSION}; update abc_perception'
                )
            hierarchy = Hierarchy.from_spec(manifest['hierarchy'])
            names = [stage_file(index) for index in range(len(hierarchy.levels))]
            names += [PROPOSER] if manifest['rejects_background'] else []
            names += [CPU_PROPOSER] if CPU_PROPOSER in manifest['sha256'] else []
            return cls(
                hierarchy,
                Preprocessing(**manifest['preprocessing']),
                Thresholds(**manifest['thresholds']),
                manifest['rejects_background'],
                {name: _read_checked(folder / name, manifest['sha256'][name]) for name in names},
                manifest['about'],
            )
        except KeyError as error:
            raise BundleError(f'cannot use the model {folder}: {MANIFEST} lacks {error}') from error
        except (json.JSONDecodeError, TypeError) as error:
            raise BundleError(f'cannot use the model {folder}: {MANIFEST}: {error}') from error
        except (OSError, ValueError) as error:
            raise BundleError(f'cannot use the model {folder}: {error}') from error

    def save(self, folder: Path) -> None:
        """Write the bundle into a new folder."""
        folder.mkdir(parents=True)
        for name, content in self.networks.items():
            (folder / name).write_bytes(content)
        manifest = {
            'format_version': FORMAT_VERSION,
            'rejects_background': self.rejects_background,
            'preprocessing': asdict(self.preprocessing),
            'thresholds': asdict(self.thresholds),
            'sha256': {name: _digest(content) for name, content in self.networks.items()},
            'hierarchy': self.hierarchy.spec,
            'about': self.about,
        }
        (folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + '\n', encoding='utf-8')


def stage_file(index: int) -> str:
    """Name the ONNX file of the stage with this index, counted from 0."""
    return f'stage{index + 1}.onnx'


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _read_checked(path: Path, digest: str) -> bytes:
    content = path.read_bytes()
    if _digest(content) != digest:
        raise BundleError(f'{path.name} fails its checksum: it was cut short or changed')
    return content
