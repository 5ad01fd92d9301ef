"""A person's words in place of the measured feedback."""

from collections.abc import Mapping

from artjury_contracts.evaluation import Evaluation
from artjury_contracts.evidence import Feedback, Remark
from artjury_contracts.failures import BadItem

REMARKS: tuple[str, ...] = ("strength", "next_step")


def reworded(work: Evaluation, texts: Mapping[str, str | None]) -> Feedback | None:
    """A remark that is not in `texts` stays as it is shown. None takes all edits back."""
    remarks: dict[str, Remark | None] = {}
    for name in REMARKS:
        shown: Remark | None = getattr(work.feedback, name, None)
        text = texts.get(name, shown.text if shown else None)
        remarks[name] = (
            Remark(about=shown.about if shown else "detail", text=text) if text else None
        )
    if remarks["strength"]:
        return Feedback.model_validate(remarks | {"audience": work.audience})
    if remarks["next_step"] and texts.get("next_step"):
        raise BadItem("a next step needs a strength beside it")
    return None
