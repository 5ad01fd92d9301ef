"""Fits the norms that put a local model's ratings on a usable scale."""

import torch
from torch import Tensor

from artjury.aeki.compiler import Compiler
from artjury.aeki.matrix import NEUTRAL
from artjury.lvlm.local.model import LocalModel
from artjury.lvlm.local.rating import Norms
from artjury.settings.load import Settings
from artjury.study.record import StudiedWork
from artjury.study.sample import rendition_of
from artjury_contracts.failures import BadItem
from artjury_contracts.styles import Style

_FEWEST = 20
_UNDER_EACH_STYLE = 12


def fit_norms(works: list[StudiedWork], settings: Settings) -> Norms:
    jpegs = list(dict.fromkeys(map(rendition_of, works)))
    if len(jpegs) < _FEWEST:
        raise BadItem(f"Norms need at least {_FEWEST} different pictures, not {len(jpegs)}.")
    compiler = Compiler(settings.aeki)
    model = LocalModel.load(settings.lvlm.model, settings.models)

    def odds(style: Style | None, count: int) -> Tensor:
        instruction = compiler.instruct(style, NEUTRAL)
        return torch.stack([model.odds(jpeg, instruction) for jpeg in jpegs[:count]])

    anchored = {style: odds(style, _UNDER_EACH_STYLE) for style in Style}
    return Norms.fit(odds(None, len(jpegs)), anchored)
