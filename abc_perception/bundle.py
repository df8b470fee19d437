"""A trained model on disk: ONNX files, and a manifest that says how to run them."""

from __future__ import annotations

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from abc_perception.errors import InputError
from abc_perception.hierarchy import Hierarchy

FORMAT_VERSION = 3
"""A manifest of an earlier format lacks the settings that have a default here."""
MANIFEST = 'manifest.json'
PROPOSER, QUICK_LOOK = 'proposer.onnx', 'quick_look.onnx'
SHIPPED = Path(__file__).parent / 'models' / 'driving'
MONO = SHIPPED.with_name('mono')
"""The shipped model for grey frames. It finds signs, but misses too many lights."""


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
    tracked: float = 1.0
    """A crop is still the sign that was being tracked there. At 1, no sign is carried along."""
    proposal_weight: float = 0.0
    """How far the proposer's log odds count towards `sign` and `urgent`, beside stage 1's."""
    crop_weight: float = 1.0
    """How far stage 1's own count. On things unlike any that it was trained on, it is too sure."""
    quick: float = 0.3
    """A candidate of the quick look is cropped."""
    second_look: float = 1.0
    """A doubtful crop that is this likely a sign is cut and judged again. At 1, none is."""
    surest_look: float = 1.0
    """No candidate counts as surer than this. A look sees a traffic light, but not if it is lit."""
    closer_look: float = 0.0
    """A fine class that is less sure than this is judged on closer crops too. At 0, none is."""

    def __post_init__(self) -> None:
        """Refuse what is no probability."""
        for name, value in asdict(self).items():
            is_off = name in ('proposal_weight', 'closer_look') and value == 0
            if not (is_off or (isinstance(value, int | float) and 0 < value <= 1)):
                raise InputError(f'the {name} threshold must be above 0 and at most 1, not {value}')


@dataclass(frozen=True)
class Preprocessing:
    """How frames are searched and crops are cut. The ONNX graphs take uint8 BGR as it is."""

    crop_size: int
    crop_margin: float
    full_size_up_to: int = 0
    """Frames of up to this many pixels are searched as they are. Larger ones are halved first."""
    needs_colour: bool = True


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

    @property
    def needs_colour(self) -> bool:
        """Whether grey frames must be refused, because the model would miss signs in them."""
        return self.preprocessing.needs_colour

    @property
    def looks_twice(self) -> bool:
        """Whether level 1 comes from a quick look, and level 2 adds the signs that it left out."""
        return QUICK_LOOK in self.networks and len(self.hierarchy.levels) > 1

    def graph(self, name: str, device: str) -> bytes:
        """Return a network's graph: on a CPU its int8 copy, if any, which GPUs can't run."""
        has_int8 = device.lower() == 'cpu' and int8_file(name) in self.networks
        return self.networks[int8_file(name) if has_int8 else name]

    @classmethod
    def load(cls, path: Path | str = '') -> Bundle:
        """Read a bundle, by default the shipped one, and check every file against the manifest."""
        folder = Path(path).expanduser() if path else SHIPPED
        try:
            manifest = json.loads((folder / MANIFEST).read_bytes())
            if manifest['format_version'] not in range(1, FORMAT_VERSION + 1):
                raise BundleError(
                    f'it has format {manifest["format_version"]}, but this release reads formats '
                    f'1 to {FORMAT_VERSION}; update abc_perception'
                )
            hierarchy = Hierarchy.from_spec(manifest['hierarchy'])
            names = [stage_file(index) for index in range(len(hierarchy.levels))]
            names += [PROPOSER] if manifest['rejects_background'] else []
            optional = [QUICK_LOOK, *map(int8_file, [QUICK_LOOK, *names])]
            names += [name for name in optional if name in manifest['sha256']]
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


def int8_file(name: str) -> str:
    """Name the optional int8 copy of an ONNX file."""
    return name.replace('.onnx', '_int8.onnx')


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _read_checked(path: Path, digest: str) -> bytes:
    content = path.read_bytes()
    if _digest(content) != digest:
        raise BundleError(f'{path.name} fails its checksum: it was cut short or changed')
    return content
