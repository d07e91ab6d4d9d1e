"""The network that finds people and the ball, as the centres of their boxes."""

from torch import Tensor, nn

from cvkit.nets.layers import Backbone, conv, doubled


class DetectorNet(nn.Module):
    """BGR bytes (n, h, w, 3) -> (n, 12, h/4, w/4). `vision.detection` names the channels."""

    free_axes = (1, 2)

    def __init__(self, pretrained: bool = False) -> None:
        super().__init__()
        self.backbone = Backbone(3, pretrained)
        self.from_16 = conv(96, 64)
        self.from_8 = conv(64, 32, 3)
        self.from_4 = nn.Sequential(conv(32, 32, 3, groups=32), conv(32, 32))
        self.head = nn.Conv2d(32, 12, 1)
        nn.init.constant_(self.head.get_parameter("bias")[:2], -5)  # almost every cell is background

    def forward(self, images: Tensor) -> tuple[Tensor]:
        at_4, at_8, at_16 = self.backbone(images)
        x = self.from_8(at_8 + doubled(self.from_16(at_16)))
        return (self.head(self.from_4(at_4 + doubled(x))),)
