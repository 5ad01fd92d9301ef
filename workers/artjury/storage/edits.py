"""How what people entered is added up, and laid over what the models said."""

from collections.abc import Mapping
from typing import Any

from pydantic import JsonValue

from artjury.storage.terms import column_key
from artjury_contracts.curation import Curation, Edit
from artjury_contracts.evaluation import Editable, Evaluation, StyleAnchor, StyleGuess
from artjury_contracts.styles import Style


def with_edit(curation: Curation, edit: Edit) -> Curation:
    """Raises `ValidationError` if the edited metadata grows past its limit."""
    changes = {name: getattr(edit, name) for name in edit.model_fields_set}
    changes["metadata"] = _overlaid(curation.metadata, edit.metadata)
    return Curation.model_validate(dict(curation) | changes)


def curated(evaluation: Evaluation, curation: Curation) -> Evaluation:
    changes: dict[str, Any] = {"ineligible": curation.ineligible}
    edited: list[Editable] = []
    if curation.metadata:
        edited.append("metadata")
        changes["metadata"] = {
            column: value
            for column, value in _overlaid(evaluation.metadata, curation.metadata).items()
            if value is not None
        }
    if isinstance(curation.style, Style) and evaluation.style:
        edited.append("style")
        changes["style"] = _corrected(evaluation.style, curation.style)
    if curation.critique and evaluation.aeki:
        edited.append("critique")
        changes["aeki"] = evaluation.aeki.model_copy(update={"critique": curation.critique})
    if curation.feedback:
        edited.append("feedback")
        changes["feedback"] = curation.feedback
    if any(flag.kind in curation.cleared for flag in evaluation.flags):
        edited.append("flags")
        changes["flags"] = [flag for flag in evaluation.flags if flag.kind not in curation.cleared]
    return evaluation.model_copy(update=changes | {"edited": edited})


def inherited(entered: Curation, old: Evaluation, own: Curation, new: Evaluation) -> Curation:
    """The curation of a picture that takes another's place under one id.

    A sender who chose the id says that it is the same entry, so its title and eligibility carry
    over. Another file at the same path is another entry, such as next year's.
    """
    if new.digest and new.digest == old.digest and old.image and new.image:
        return entered
    if new.digest and new.digest != old.digest and (old.aansps or old.aeki):
        return own
    carried = {"metadata": entered.metadata, "ineligible": entered.ineligible}
    if entered.style and not old.image:
        return own.model_copy(update=carried | {"style": entered.style})
    return own.model_copy(update=carried)


def _overlaid(
    under: Mapping[str, JsonValue], over: Mapping[str, JsonValue]
) -> dict[str, JsonValue]:
    """A column keeps the spelling that it has."""
    spelling = {column_key(column): column for column in under}
    return dict(under) | {
        column if column in under else spelling.get(column_key(column), column): value
        for column, value in over.items()
    }


def _corrected(anchor: StyleAnchor, style: Style) -> StyleAnchor:
    """For as long as the results are those of before the correction."""
    if anchor.label == style and anchor.chosen_by == "upload":
        return anchor
    guesses = anchor.runners_up
    if anchor.label and anchor.chosen_by != "upload":
        guesses = [StyleGuess(label=anchor.label, confidence=anchor.confidence), *guesses]
    others = [guess for guess in guesses if guess.label != style]
    chosen = {"label": style, "confidence": 1.0, "uncertain": False, "chosen_by": "upload"}
    return anchor.model_copy(update=chosen | {"runners_up": others})
