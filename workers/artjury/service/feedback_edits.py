"""A person's words in place of the measured feedback."""

from collections.abc import Mapping

from artjury_contracts.evaluation import Evaluation
from artjury_contracts.evidence import Feedback, Remark


def reworded(work: Evaluation, texts: Mapping[str, str | None]) -> Feedback | None:
    """`texts` may have `strength` and `next_step`. Without a strength there is no edit: None."""
    remarks: dict[str, Remark | None] = {}
    for name in ("strength", "next_step"):
        shown: Remark | None = getattr(work.feedback, name, None)
        text = texts.get(name, shown.text if shown else None)
        remarks[name] = (
            Remark(about=shown.about if shown else "detail", text=text) if text else None
        )
    if not remarks["strength"]:
        return None
    return Feedback.model_validate(remarks | {"audience": work.audience})
