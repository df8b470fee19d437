"""Vary whole batches of crops on the training device."""

import torch
from torch import Tensor
from torch.nn import functional

from abc_training.data.crop_sets import CROP_MARGIN, Crops


def augment(crops: Crops, size: int) -> Crops:
    """Return size x size crops, 0 to 255, with random framing, blur, light, noise and cover."""
    with torch.autocast(crops.pixels.device.type, enabled=False):
        pixels = crops.pixels.permute(0, 3, 1, 2).float() / 255
        pixels, offsets = _reframe(pixels, crops.offsets, size)
        pixels = _relight(_occlude(_sharpen(_blur(_bleed(pixels)))))
        grain = torch.randn_like(pixels[0]) * _normal(pixels, 0.04) * _chance(pixels, 0.3)
        pixels = pixels + grain * pixels.mean((1, 2, 3), keepdim=True)
        was_grey = (crops.pixels[:, ::8, ::8, 0] == crops.pixels[:, ::8, ::8, 2]).flatten(1).all(1)
        pixels[was_grey] = pixels[was_grey].mean(1, keepdim=True)
        pixels = (pixels.clamp(0, 1) * 255).permute(0, 2, 3, 1).contiguous()
        return Crops(pixels, crops.labels, offsets)


def _normal(pixels: Tensor, spread: float, channels: int = 1) -> Tensor:
    return torch.randn(len(pixels), channels, 1, 1, device=pixels.device).clamp(-2.2, 2.2) * spread


def _chance(pixels: Tensor, probability: float) -> Tensor:
    return torch.rand(len(pixels), 1, 1, 1, device=pixels.device) < probability


def _ramps(pixels: Tensor) -> tuple[Tensor, Tensor]:
    ramp = torch.linspace(-1, 1, pixels.shape[2], device=pixels.device)
    return ramp, ramp[:, None]


def _reframe(pixels: Tensor, offsets: Tensor, size: int) -> tuple[Tensor, Tensor]:
    turn, shear, zoom, stretch, x, y = _normal(pixels, 1, 6).flatten(1).T
    turn, shear = turn * 0.1, shear * 0.05
    wide, high = (zoom * 0.09 + stretch * 0.05 - 0.02).exp(), (zoom * 0.09 - 0.02).exp()
    rows = [wide, shear - turn, x * 0.07, turn, high, y * 0.07]
    matrices = torch.stack(rows, dim=1).view(-1, 2, 3)
    grid = functional.affine_grid(matrices, [len(pixels), 3, size, size], align_corners=False)
    half = 0.5 + CROP_MARGIN
    centres = offsets[:, :2] - matrices[:, :, 2] * half
    centres = torch.linalg.solve(matrices[:, :, :2], centres)
    moved = torch.cat([centres, offsets[:, 2:] - torch.stack([wide, high], 1).log()], 1)
    return functional.grid_sample(pixels, grid, padding_mode='border', align_corners=False), moved


def _blur(pixels: Tensor) -> Tensor:
    """Smear along each axis by its own amount, which gives defocus and motion blur alike."""
    blurred = _chance(pixels, 0.35)
    for axis in (2, 3):
        side = pixels.shape[axis]
        place = torch.arange(side, device=pixels.device)
        spread = 0.2 + _normal(pixels, 0.65).abs() * blurred
        kernel = (
            (-0.5 * ((place[:, None] - place) / spread[:, 0]).square()).clamp(min=-20).softmax(2)
        )
        flat = pixels.transpose(axis, 3)
        pixels = (flat.flatten(1, 2) @ kernel.mT).view(flat.shape).transpose(axis, 3)
    return pixels


def _bleed(pixels: Tensor) -> Tensor:
    """In some crops, let dark eat into light or light into dark, as ink and glare do to strokes."""
    for first, sign in ((0, -1), (3, -1), (6, 1)):
        some = pixels[first::10]
        spread = sign * functional.max_pool2d(sign * some, 3, stride=1, padding=1)
        some.lerp_(spread, _normal(some, 0.25).abs())
    return pixels


def _sharpen(pixels: Tensor) -> Tensor:
    """Add the halos of a webcam's own sharpening. They also make up for our resampling."""
    grey = pixels.mean(1, keepdim=True)
    detail = grey - functional.avg_pool2d(grey, 3, stride=1, padding=1, count_include_pad=False)
    return pixels + detail * _normal(pixels, 1.3).abs() * _chance(pixels, 0.5)


def _occlude(pixels: Tensor) -> Tensor:
    x, y = _ramps(pixels)
    across = (x - _normal(pixels, 0.45)).abs() < 0.05 + _normal(pixels, 0.16).abs()
    down = (y - _normal(pixels, 0.45)).abs() < 0.05 + _normal(pixels, 0.16).abs()
    colour = pixels.mean((2, 3), keepdim=True) * _normal(pixels, 0.5).exp()
    return torch.where(across & down & _chance(pixels, 0.15), colour, pixels)


def _relight(pixels: Tensor) -> Tensor:
    x, y = _ramps(pixels)
    edge = x * _normal(pixels, 5) + y * _normal(pixels, 5) + _normal(pixels, 2)
    shadow = 1 - edge.sigmoid() * _normal(pixels, 0.3).abs() * _chance(pixels, 0.3)
    grey = pixels.mean(1, keepdim=True)
    pixels = grey + (pixels - grey) * _normal(pixels, 0.25).exp()
    exposure = -0.1 + _normal(pixels, 0.22) + _normal(pixels, 0.07, 3)
    return ((pixels * shadow).clamp(min=1e-3).log() * _normal(pixels, 0.18).exp() + exposure).exp()
