"""The stages, and the topic that each one reads.

uploads -> intake -> style -+-> prompt -> critique -+-> aggregate -> results
                            +-> score --------------+
"""

from collections.abc import Callable, Iterable
from contextlib import AbstractAsyncContextManager
from functools import partial
from typing import Any

from artjury.runtime.runner import GRACE
from artjury.runtime.stage import Stage
from artjury.runtime.stage_group import StageSpec
from artjury.stages import aggregate, critique, intake, prompt, score, style
from artjury.stages.resources import Resources
from artjury_contracts.topics import Topic

Start = Callable[[Resources], AbstractAsyncContextManager[Stage[Any]]]

STAGES: dict[str, tuple[Topic, Start]] = {
    "intake": (Topic.UPLOADS, intake.start),
    "style": (Topic.INGESTED, style.start),
    "prompt": (Topic.STYLED, prompt.start),
    "critique": (Topic.PROMPTED, critique.start),
    "score": (Topic.STYLED, score.start),
    "aggregate": (Topic.OUTCOMES, aggregate.start),
}


def specs(resources: Resources, names: Iterable[str] = STAGES) -> list[StageSpec]:
    lvlm = resources.settings.lvlm
    # A hosted call that is cut short is paid for twice.
    graces = {} if lvlm.provider in ("local", "none") else {"critique": lvlm.timeout + 15}
    return [
        StageSpec(name, topic, partial(start, resources), graces.get(name, GRACE))
        for name in names
        for topic, start in [STAGES[name]]
    ]
