"""Many questions about many pictures, in one forward pass that reads each shared token once.

A picture has one row of the attention cache. The row starts with the picture, and its branches'
tokens follow. Branches that start alike share those tokens. A mask lets each token see the picture
and its own branch only, so a branch gets the answer that it would get alone.
"""

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from artjury.lvlm.local.decoder import Decoder

Branch = tuple[int, int]
"""A picture's place in the batch, and a number for the question."""

_Path = tuple[int, ...]
"""The places in a row of all that a token sees, its own last."""


class Tree:
    def __init__(self, decoder: Decoder, pictures: list[Tensor]) -> None:
        """Each picture is embedded tokens. It is read together with the first branches."""
        self._decoder, self._unread = decoder, pictures
        self._trunks = [tuple(range(len(picture))) for picture in pictures]
        self._tips: dict[Branch, _Path] = {}
        self._cache, self._cached = decoder.empty_cache(len(pictures)), 0

    def read(self, branches: dict[Branch, list[int]], among: list[int] | None = None) -> Tensor:
        """Append tokens to each branch. Gives the logits of each one's next token, in order."""
        if self._cached:
            self._decoder.hold()
        pictures, self._unread = self._unread, [picture[:0] for picture in self._unread]
        paths = [[tuple(range(n + 1)) for n in range(len(picture))] for picture in pictures]
        tokens = [list[int]() for _ in pictures]
        grown: dict[tuple[int, int, int], _Path] = {}
        for (row, number), new in branches.items():
            path = self._tips.get((row, number), self._trunks[row])
            for token in new:
                if (step := (row, path[-1], token)) not in grown:
                    grown[step] = (*path, self._cached + len(paths[row]))
                    paths[row].append(grown[step])
                    tokens[row].append(token)
                path = grown[step]
            self._tips[row, number] = path
        embedded = map(torch.cat, zip(pictures, map(self._decoder.embed, tokens), strict=True))
        x = pad_sequence(list(embedded), batch_first=True)
        mask = _mask(paths, self._cached).to(x.device)
        hidden = self._decoder.run(x, mask.sum(-1) - 1, mask, self._cache)
        last = [hidden[at[0], self._tips[at][-1] - self._cached] for at in branches]
        self._cached += x.shape[1]
        return self._decoder.logits(torch.stack(last), among)


def _mask(paths: list[list[_Path]], cached: int) -> Tensor:
    """What each new token may see: (pictures, new tokens, all tokens)."""
    new = max(map(len, paths))
    mask = torch.zeros(len(paths), new, cached + new, dtype=torch.bool)
    mask[..., 0] = True  # Padding must see something too.
    for seen, row in zip(mask.numpy(), paths, strict=True):
        for number, path in enumerate(row):
            seen[number, path] = True
    return mask
