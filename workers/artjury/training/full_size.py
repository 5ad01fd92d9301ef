"""What a thumbnail's embedding would be, had the picture been uploaded at its full size.

The labelled styles are small JPEGs. SigLIP2 sees that, and a head that knows only thumbnails
misnames many of the very same paintings when they come as people upload them.
"""

import torch
from torch import Tensor

from artjury.training.ridge import levelling, ridge
from artjury.vision.checkpoint import Head


def fit_enlarger(thumbnails: Tensor, originals: Tensor) -> Head:
    """From the embeddings of any paintings at both sizes. It needs no labels."""
    factors = levelling(thumbnails, (0.5, 0.5))
    change = ridge(thumbnails * factors, originals - thumbnails)
    return Head.linear(torch.eye(len(factors)) + factors[:, None] * change.weight, change.bias)


def with_full_size(views: Tensor, enlarger: Head) -> Tensor:
    """One more view of each work, estimated from its first."""
    return torch.cat([views, enlarger(views[:, 0])[:, None]], 1)
