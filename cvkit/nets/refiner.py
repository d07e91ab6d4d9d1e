"""The network that takes a second, closer look at each person, to fit his box to him."""

from torch import Tensor, nn

from cvkit.nets.layers import conv, normalised


class RefinerNet(nn.Module):
    """BGR bytes (n, 64, 48, 3) -> the box in each crop (n, 4), as `vision.refining` measures it."""

    free_axes = (0,)

    def __init__(self, pretrained: bool = False) -> None:  # it is too small for ImageNet's weights
        super().__init__()
        self.layers = nn.Sequential(
            *(conv(3, 16, 3, stride=2), conv(16, 32, 3, stride=2), conv(32, 32, 3)),
            *(conv(32, 48, 3, stride=2), conv(48, 48, 3), conv(48, 16)),
            *(nn.Flatten(), nn.Linear(16 * 8 * 6, 128), nn.ReLU(), nn.Linear(128, 4)),
        )

    def forward(self, images: Tensor) -> tuple[Tensor]:
        return (self.layers(normalised(images)),)
