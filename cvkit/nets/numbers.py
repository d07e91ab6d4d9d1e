"""The network that reads a shirt number."""

from torch import Tensor, nn

from cvkit.nets.layers import conv, normalised


class NumberNet(nn.Module):
    """BGR bytes (n, 40, 40, 3) -> the log likelihood (n, 2, 10) of each tens digit and each units digit."""

    free_axes = (0,)

    def __init__(self, pretrained: bool = False) -> None:  # it is too small for ImageNet's weights
        super().__init__()
        self.layers = nn.Sequential(
            *(conv(3, 32, 3, stride=2), conv(32, 32, 3), conv(32, 64, 3, stride=2), conv(64, 64, 3)),
            *(conv(64, 96, 3, stride=2), conv(96, 64, 3)),
            *(nn.Flatten(), nn.Linear(64 * 5 * 5, 160), nn.BatchNorm1d(160), nn.ReLU()),
            *(nn.Linear(160, 20), nn.Unflatten(1, (2, 10))),
        )

    def forward(self, images: Tensor) -> tuple[Tensor]:
        return (self.layers(normalised(images)),)
