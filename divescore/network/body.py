"""The body branch: from one crop, where the diver's parts are and how the body is turned."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from divescore.anatomy import Phase, Point, Visibility
from divescore.network.backbone import layer
from divescore.network.poses import Poses

# Narrower than the backbone's 128 and 256, which halves the cost of the most-run part.
MIDDLE_WIDTH, DEEP_WIDTH, DECODER_WIDTH = 96, 160, 48
TORSO_BINS, FACING_BINS = 36, 12
MAP_STRIDE_PX = 4
OVERVIEW_WIDTH = 2 * DEEP_WIDTH + 2 * DECODER_WIDTH + len(Point)
FLEXION_UNIT_DEG = 60.0
PEAK_RADIUS_PX = 7.0  # a keypoint is the mean of its map this near the peak, not between two peaks


class BodyHeads(NamedTuple):
    """Logits and estimates for N crops."""

    maps: Tensor  # (N, 8, H/4, W/4)
    visibility: Tensor  # (N, 8, 4)
    phase: Tensor  # (N, 5)
    torso: Tensor  # (N, 36) clockwise from upright
    facing: Tensor  # (N, 12) about the spine
    board_side: Tensor  # (N, 2)
    flexion: Tensor  # (N, 2) hip and knee, in FLEXION_UNIT_DEG
    zoom: Tensor  # (N, 1) log of the body's size against the nominal one
    overview: Tensor  # (N, OVERVIEW_WIDTH) of the whole crop, for the pair head


_HEAD_WIDTHS = (len(Point) * len(Visibility), len(Phase), TORSO_BINS, FACING_BINS, 2, 2, 1)


def _conv(before: int, after: int, kernel: int) -> nn.Sequential:
    conv = nn.Conv2d(before, after, kernel, padding=kernel // 2, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(after), nn.ReLU(inplace=True))


def map_cells_px(maps: Tensor) -> Tensor:
    """(cells, 2): the crop's x and y at the middle of each cell of the heat maps."""
    rows, columns = (torch.arange(size, device=maps.device) for size in maps.shape[-2:])
    return (torch.cartesian_prod(rows, columns).flip(1) + 0.5) * MAP_STRIDE_PX - 0.5


class BodyBranch(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.motion = nn.Conv2d(1, 64, 6, 2, 2)
        self.layer2 = layer(64, MIDDLE_WIDTH)
        self.layer3 = layer(MIDDLE_WIDTH, DEEP_WIDTH)
        self.lateral = _conv(MIDDLE_WIDTH, DECODER_WIDTH, 1)
        self.upward = nn.Sequential(_conv(DEEP_WIDTH, 4 * DECODER_WIDTH, 1), nn.PixelShuffle(2))
        self.decoder = _conv(DECODER_WIDTH, DECODER_WIDTH, 3)
        self.maps = nn.Sequential(nn.Conv2d(DECODER_WIDTH, 4 * len(Point), 1), nn.PixelShuffle(2))
        summary_width = 2 * DEEP_WIDTH + len(Point) * (DECODER_WIDTH + 3)
        self.heads = nn.Sequential(
            nn.Linear(summary_width, 320),
            nn.BatchNorm1d(320),
            nn.ReLU(),
            nn.Linear(320, 256),
            nn.ReLU(),
            nn.Linear(256, sum(_HEAD_WIDTHS)),
        )
        self.against_trunk = nn.Linear(2 * summary_width + 4 * len(Point), 320, bias=False)
        nn.init.zeros_(self.against_trunk.weight)

    def forward(self, stem: Tensor, crops: Tensor) -> BodyHeads:
        return self.read(*self.encode(stem, crops))

    def encode(self, stem: Tensor, crops: Tensor) -> tuple[Tensor, Tensor]:
        """The backbone's `stem` features, and the (N, H, W, 4) crops for their motion channel."""
        motion = nn.functional.avg_pool2d((crops[:, None, :, :, 3] / 32).sqrt(), 2)
        middle = self.layer2(stem + self.motion(motion))
        deep = self.layer3(middle)
        decoded = self.decoder(self.lateral(middle) + self.upward(deep))
        return deep, decoded

    def read(self, deep: Tensor, decoded: Tensor) -> BodyHeads:
        """The heads. They cost little and half precision would blur them, so they stand apart."""
        maps = self.maps(decoded)

        # The heads read the features at the keypoints, so that a bystander does not sway them.
        where = maps.detach().flatten(2).softmax(2)
        places = where @ map_cells_px(maps)
        places = (places - places[:, Point.CENTRE, None]) / 16
        attention = nn.functional.avg_pool2d(where.view_as(maps), 2, divisor_override=1)
        centre = nn.functional.avg_pool2d(attention[:, Point.CENTRE, None], 2, divisor_override=1)
        summary = [
            deep.mean((2, 3)),
            (deep * centre).sum((2, 3)),
            (attention.flatten(2) @ decoded.flatten(2).mT).flatten(1),
            places.flatten(1),
            where.amax(2) * 5,
        ]
        seen = torch.cat(summary, 1)
        # Facing and flexion are relative to the trunk, so they are products with its direction.
        trunk = places[:, Point.SHOULDERS] - places[:, Point.HIPS]
        trunk = nn.functional.normalize(trunk, eps=0.5)
        turn = torch.stack([trunk, trunk.flip(1) * trunk.new_tensor([-1, 1])], 2)
        from_hips = 3 * ((places - places[:, Point.HIPS, None]) @ turn).flatten(1)
        relative = [(trunk[:, :, None] * seen[:, None]).flatten(1), from_hips, from_hips.abs()]
        hidden = self.heads[0](seen) + self.against_trunk(torch.cat(relative, 1))
        visibility, *others = self.heads[1:](hidden).split(_HEAD_WIDTHS, 1)
        whole = [summary[0], deep.amax((2, 3)), decoded.mean((2, 3)), decoded.amax((2, 3))]
        overview = torch.cat([*whole, summary[-1]], 1)
        return BodyHeads._make([maps, visibility.unflatten(1, (len(Point), -1)), *others, overview])


def read_poses(heads: BodyHeads, pair_logits: Tensor) -> Poses:
    cells = map_cells_px(heads.maps)
    maps = heads.maps.flatten(2).softmax(2)
    x, y = cells.T[:, None, None] - cells.T[:, maps.argmax(2), None]
    near = maps * (x * x + y * y <= PEAK_RADIUS_PX**2)
    confidence = near.sum(2)
    classes = (heads.visibility, heads.phase, heads.torso, heads.facing, heads.board_side)
    tensors: tuple[Tensor, ...] = (
        near @ cells / confidence[..., None],
        confidence,
        *(logits.softmax(-1) for logits in classes),
        heads.flexion * FLEXION_UNIT_DEG,
        heads.zoom[:, 0],
        pair_logits[:, 0].sigmoid(),
    )
    return Poses(*(tensor.cpu().numpy() for tensor in tensors))


def pair_head() -> nn.Sequential:
    """From an overview, the logit that a second diver is in the air beside the first."""
    norm = nn.BatchNorm1d(OVERVIEW_WIDTH)
    return nn.Sequential(
        norm, nn.Dropout(0.2), nn.Linear(OVERVIEW_WIDTH, 32), nn.ReLU(), nn.Linear(32, 1)
    )
