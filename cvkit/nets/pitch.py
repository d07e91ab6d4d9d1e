"""The network that reads the pitch: which marking each line is, and roughly where every pixel is."""

import torch
from torch import Tensor, nn

from cvkit.nets.layers import Backbone, conv, doubled
from cvkit.pitch import MARKING_COUNT


class PitchNet(nn.Module):
    """BGR bytes (n, 288, 512, 3) -> markings (n, 21, 72, 128) and places (n, 4, 18, 32).

    `vision.markings` says what the channels mean.
    """

    free_axes = ()

    def __init__(self, pretrained: bool = False) -> None:
        super().__init__()
        self.backbone = Backbone(4, pretrained)
        # Which line is which depends on the whole picture, and on where in it the line is.
        self.position = nn.Parameter(torch.randn(1, 9 * 16, 128) * 0.3)
        self.context = nn.Sequential(
            *(nn.TransformerEncoderLayer(128, 4, 256, 0.0, batch_first=True, norm_first=True) for _ in range(2))
        )
        self.from_32 = conv(128, 96)
        self.from_16 = nn.Sequential(conv(96, 96, 5, groups=96), conv(96, 64))
        self.from_8 = conv(64, 32, 3)
        self.from_4 = nn.Sequential(conv(32, 32, 3, groups=32), conv(32, 32))
        self.markings = nn.Conv2d(32, 1 + MARKING_COUNT, 1)
        self.places = nn.Sequential(conv(96, 96, 3), nn.Conv2d(96, 4, 1))
        nn.init.constant_(self.markings.get_parameter("bias")[:1], 5)  # almost every cell is bare

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        at_4, at_8, at_16, at_32 = self.backbone(images)
        tokens = self.context(at_32.flatten(2).transpose(1, 2) + self.position)
        wide = doubled(self.from_32(tokens.transpose(1, 2).unflatten(2, (9, 16))))
        x = self.from_8(at_8 + doubled(self.from_16(at_16 + wide)))
        return self.markings(self.from_4(at_4 + doubled(x))), self.places(wide)
