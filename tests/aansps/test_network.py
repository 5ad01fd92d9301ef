import pytest
import torch
from PIL import Image
from torch import nn

from artjury.aansps.network import MEAN, STD, Branches, Network, Trunk, to_input


def literal_branch(branches: Branches, index: int, maps: torch.Tensor) -> torch.Tensor:
    """Section 4.1 word for word: ECA on the map, then pooling, then three linear layers."""
    eca = nn.Conv1d(1, 1, kernel_size=7, padding=3, bias=False)
    eca.weight.data = branches.eca[index, None]
    first, second, third = layers = [nn.Linear(*w.shape[1:]) for w in branches.weights]
    for layer, weight, bias in zip(layers, branches.weights, branches.biases, strict=True):
        layer.weight.data, layer.bias.data = weight[index].T, bias[index, 0]
    pool = nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten())
    attention = eca(pool(maps)[:, None])[:, 0].sigmoid()
    regression = nn.Sequential(pool, first, nn.ReLU(), second, nn.ReLU(), third)
    return regression(maps * attention[:, :, None, None])


def test_fused_branches_equal_eleven_literal_ones():
    torch.manual_seed(0)
    branches = Branches().double()
    maps = (torch.randn(3, 1792, 12, 12) + 3 * torch.randn(3, 1792, 1, 1)).double()
    literal = torch.cat([literal_branch(branches, index, maps) for index in range(11)], dim=1)
    torch.testing.assert_close(branches(maps.mean((2, 3))), literal)


@pytest.mark.parametrize(
    ("size", "scaled"), [((400, 300), (800, 600)), ((900, 1800), (400, 800)), ((7000, 2), (800, 1))]
)
def test_the_long_side_becomes_800_and_the_rest_is_zero(size, scaled):
    pixels = to_input(Image.new("RGB", size, "white")).movedim(0, 2)
    expected = torch.zeros(800, 800, 3)
    expected[: scaled[1], : scaled[0]] = 1
    torch.testing.assert_close(pixels * torch.tensor(STD) + torch.tensor(MEAN), expected)


def test_one_branchs_loss_reaches_the_stem_and_no_other_branch():
    torch.manual_seed(0)
    network = Network(Trunk(), Branches())
    scores = network(torch.randn(1, 3, 800, 800))
    scores[0, 4].backward()
    assert scores.shape == (1, 11)
    assert network.trunk.net.conv_stem.weight.grad.any()
    for parameter in network.branches.parameters():
        assert parameter.grad.flatten(1).any(1).nonzero().tolist() == [[4]]
