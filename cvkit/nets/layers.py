"""What the vision networks have in common."""

import timm
import torch
from torch import Tensor, nn

# Plain convolutions and ReLU, with no pooling over the picture: fast on a CPU, and it treats a
# training crop and a whole frame alike.
BACKBONE = "mobilenetv4_conv_small.e2400_r224_in1k"


class Backbone(nn.Module):
    """BGR bytes (n, h, w, 3) -> feature maps at strides 4, 8, 16 and, with four stages, 32."""

    def __init__(self, stages: int, pretrained: bool, takes_rgb: bool = False) -> None:
        super().__init__()
        model = timm.create_model(BACKBONE, pretrained=pretrained)
        first, norm, blocks = (model.get_submodule(name) for name in ("conv_stem", "bn1", "blocks"))
        weight = first.get_parameter("weight")
        weight.data = weight.data if takes_rgb else weight.data.flip(1)  # ImageNet's filters expect RGB
        self.stem = nn.Sequential(first, norm)
        self.stages = nn.ModuleList(list(blocks.children())[:stages])

    def forward(self, images: Tensor) -> list[Tensor]:
        return self.features(normalised(images))

    def features(self, x: Tensor) -> list[Tensor]:
        """Take a picture that is already normalised, (n, 3, h, w)."""
        x = self.stem(x)
        maps = []
        for stage in self.stages:
            x = stage(x)
            maps.append(x)
        return maps


def normalised(images: Tensor) -> Tensor:
    """Bytes (n, h, w, 3) -> floats (n, 3, h, w), with about ImageNet's mean and spread taken out."""
    return images.permute(0, 3, 1, 2).float() * (1 / 58) - 2


def conv(inputs: int, outputs: int, size: int = 1, groups: int = 1, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, padding=size // 2, groups=groups, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


def doubled(x: Tensor) -> Tensor:
    return torch.nn.functional.interpolate(x, scale_factor=2.0)
