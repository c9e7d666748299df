"""ResNet-18 through its third layer, pretrained on ImageNet and never changed."""

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.utils import fuse_conv_bn_eval

from divescore.errors import DivescoreError
from divescore.network.hub import fetch

REPOSITORY = "timm/resnet18.a1_in1k"
REVISION = "491b427b45c94c7fb0e78b5474cc919aff584bbf"
IMAGENET_MEAN, IMAGENET_SD = (123.7, 116.3, 103.5), (58.4, 57.1, 57.4)


class Block(nn.Module):
    """ResNet's residual block. Importing torchvision's would add a second and 175 MB to a run."""

    def __init__(self, before: int, after: int, stride: int = 1) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(before, after, 3, stride, 1, bias=False)
        self.bn1 = nn.BatchNorm2d(after)
        self.conv2 = nn.Conv2d(after, after, 3, 1, 1, bias=False)
        self.bn2 = nn.BatchNorm2d(after)
        self.downsample = nn.Sequential()
        if stride > 1:
            shortcut = nn.Conv2d(before, after, 1, stride, bias=False)
            self.downsample.extend([shortcut, nn.BatchNorm2d(after)])

    def forward(self, maps: Tensor) -> Tensor:
        change = self.bn2(self.conv2(self.bn1(self.conv1(maps)).relu_()))
        return change.add_(self.downsample(maps)).relu_()


def layer(before: int, after: int, stride: int = 2) -> nn.Sequential:
    """A ResNet layer of any width."""
    return nn.Sequential(Block(before, after, stride), Block(after, after))


def fold_batch_norms(module: nn.Module) -> None:
    """Merges each batch norm into the convolution declared before it, for inference."""
    for parent in list(module.eval().modules()):
        children = list(parent.named_children())
        for (conv_name, conv), (norm_name, norm) in zip(children, children[1:], strict=False):
            if isinstance(conv, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d):
                setattr(parent, conv_name, fuse_conv_bn_eval(conv, norm))
                setattr(parent, norm_name, nn.Identity())


def pretrained_tensors() -> dict[str, Tensor]:
    path = fetch(REPOSITORY, "model.safetensors", REVISION, public=True)
    try:
        return load_file(path)
    except (OSError, SafetensorError) as error:
        cache = path.parents[2]
        raise DivescoreError(f"the downloaded backbone is damaged: delete {cache}") from error


class Backbone(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        with torch.device("meta"):  # no time is spent on values that are about to be replaced
            self.conv1, self.bn1 = nn.Conv2d(3, 64, 7, 2, 3, bias=False), nn.BatchNorm2d(64)
            self.maxpool = nn.MaxPool2d(3, 2, 1)
            self.layer1, self.layer2, self.layer3 = (
                layer(64, 64, 1),
                layer(64, 128),
                layer(128, 256),
            )
        tensors = pretrained_tensors()
        self.load_state_dict({name: tensors[name] for name in self.state_dict()}, assign=True)
        fold_batch_norms(self)
        self.requires_grad_(False)

    def stem(self, crops: Tensor) -> Tensor:
        """(N, H, W, 3+) uint8 crops to the (N, 64, H/4, W/4) features that both branches share."""
        mean, sd = torch.tensor([IMAGENET_MEAN, IMAGENET_SD], device=crops.device)
        pictures = ((crops[..., :3] - mean) / sd).permute(0, 3, 1, 2)
        pooled = self.maxpool(self.bn1(self.conv1(pictures)))
        return self.layer1[0](pooled.relu_())

    def appearance(self, stem: Tensor) -> tuple[Tensor, Tensor]:
        """The maps after layers 2 and 3: (N, 128, H/8, W/8) and (N, 256, H/16, W/16)."""
        middle = self.layer2(self.layer1[1](stem))
        return middle, self.layer3(middle)
