"""The U-Net behind the model `ink`. onnx_export.py writes the same network as ONNX."""

import torch
from torch import Tensor, nn
from torch.nn import functional

# The channels of each level, from 1/2 to 1/64 of the page's size.
WIDTHS = (16, 32, 64, 96, 96, 96)
# The channels at full size, where the per-pixel MLP runs.
HEAD_WIDTH = 16

# The local mean colour is taken over MEAN_CELLS x MEAN_CELLS cells of MEAN_CELL x MEAN_CELL pixels.
MEAN_CELL, MEAN_CELLS = 16, 5

# The four input features are luma, luma less its local mean, and two colour differences with most
# of the paper's tint removed. These matrices make them from a pixel's RGB and from the mean RGB.
FROM_PIXEL = ((0.6, 1.1, 0.3), (1.2, 2.2, 0.6), (3.0, -3.0, 0.0), (-1.5, -1.5, 3.0))
FROM_MEAN = ((0.0, 0.0, 0.0), (-1.2, -2.2, -0.6), (-2.0, 2.0, 0.0), (1.0, 1.0, -2.0))
FEATURE_OFFSETS = (-1.0, 0.0, 0.0, 0.0)


class Block(nn.Module):
    """A convolution, batch normalisation and ReLU."""

    def __init__(self, inputs: int, outputs: int, taps: int = 3, stride: int = 1) -> None:
        super().__init__()
        self.convolution = nn.Conv2d(inputs, outputs, taps, stride, taps // 2, bias=False)
        self.normalisation = nn.BatchNorm2d(outputs, momentum=0.02)

    def forward(self, x: Tensor) -> Tensor:
        return functional.relu(self.normalisation(self.convolution(x)), inplace=True)


def add_enlarged(skip: Tensor, coarse: Tensor) -> Tensor:
    """Adds a plane of half the size. An odd side drops the last cell of the enlarged plane."""
    return (
        skip + functional.interpolate(coarse, scale_factor=2)[..., : skip.shape[2], : skip.shape[3]]
    )


class InkNetwork(nn.Module):
    """Takes RGB from 0 to 1, of any size. Gives two logits for each pixel: ink and picture."""

    def __init__(self) -> None:
        super().__init__()
        features = len(FROM_PIXEL)
        self.register_buffer("from_pixel", torch.tensor(FROM_PIXEL)[..., None, None])
        self.register_buffer("from_mean", torch.tensor(FROM_MEAN)[..., None, None])
        self.register_buffer("offsets", torch.tensor(FEATURE_OFFSETS))
        self.down = nn.ModuleList(
            nn.Sequential(Block(inputs, width, 3 if level else 5, stride=2), Block(width, width))
            for level, (inputs, width) in enumerate(zip((features, *WIDTHS), WIDTHS, strict=False))
        )
        self.narrow = nn.ModuleList(
            nn.Conv2d(width, finer, 1, bias=False)
            for finer, width in zip((HEAD_WIDTH, *WIDTHS), WIDTHS, strict=False)
        )
        self.up = nn.ModuleList(Block(width, width) for width in WIDTHS[:-1])
        self.fine = nn.Conv2d(features, HEAD_WIDTH, 3, padding=1)
        self.hidden = nn.Conv2d(HEAD_WIDTH, HEAD_WIDTH, 1)
        self.output = nn.Conv2d(HEAD_WIDTH, 2, 1)

    def features(self, rgb: Tensor) -> Tensor:
        cells = functional.avg_pool2d(rgb, MEAN_CELL, ceil_mode=True)
        mean = functional.avg_pool2d(cells, MEAN_CELLS, 1, MEAN_CELLS // 2, count_include_pad=False)
        local = functional.interpolate(
            functional.conv2d(mean, self.from_mean), scale_factor=MEAN_CELL, mode="bilinear"
        )
        own = functional.conv2d(rgb, self.from_pixel, self.offsets)
        return own + local[..., : rgb.shape[2], : rgb.shape[3]]

    def forward(self, rgb: Tensor) -> Tensor:
        # The features are small differences of large values, which bfloat16 would lose.
        with torch.autocast(rgb.device.type, enabled=False):
            x = features = self.features(rgb)
        skips = []
        for level in self.down:
            x = level(x)
            skips.append(x)
        for level in reversed(range(len(self.up))):
            x = self.up[level](add_enlarged(skips[level], self.narrow[level + 1](x)))
        x = functional.relu(add_enlarged(self.fine(features), self.narrow[0](x)), inplace=True)
        return self.output(functional.relu(self.hidden(x), inplace=True))
