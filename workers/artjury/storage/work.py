"""All that is stored under one id, and the one evaluation that is shown of it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from artjury.storage.edits import curated, inherited
from artjury.storage.terms import file_term
from artjury_contracts.curation import Curation
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.flags import Flag
from artjury_contracts.upload import Sending

MAX_PICTURES = 100
_MAX_UNFINISHED = 16
_NO_PICTURE = ""
_UNTOUCHED = Curation()
_HALVES = {"aeki": ("aeki", "aeki_skipped"), "aansps": ("aansps", "evidence", "flags", "feedback")}
_OF_THE_LATEST = ("sending", "status", "errors", "tag", "finished_at")
_OF_THE_UPLOAD = ("source", "collection", "metadata")


@dataclass(frozen=True)
class Picture:
    """What stays with a picture, whichever sending brings it."""

    since: Sending
    curation: Curation = field(default=_UNTOUCHED)
    duplicate: Flag | None = None


@dataclass(frozen=True)
class Work:
    id: str
    sendings: tuple[Evaluation, ...] = ()
    """Oldest first: the latest, those under way, and those whose results nothing has bettered."""
    pictures: dict[str, Picture] = field(default_factory=dict)
    """By the hash of the rendition. They are in use until the id is deleted."""
    floor: str = ""
    """The sendings up to this one are gone, and what comes of them is ignored."""
    deleted_files: tuple[str, ...] = ()
    """Hashes that tell a deleted file from another at its path."""
    dropped: tuple[str, ...] = ()
    """Pictures that were let go and are not erased yet."""
    revision: int = 0
    """As it was read. 0 means that nothing is stored."""

    @classmethod
    def of(cls, evaluation: Evaluation, revision: int = 0) -> Self:
        sha256 = _picture_of(evaluation)
        pictures = {sha256: Picture(evaluation.sending)} if sha256 else {}
        return cls(evaluation.id, (evaluation,), pictures, revision=revision)

    @cached_property
    def original(self) -> Evaluation | None:
        """The latest sending, with the last good results if it has none. None once deleted."""
        if len(self.sendings) < 2:
            return self.sendings[0] if self.sendings else None
        latest = self.sendings[-1]
        best = max(self.sendings, key=_merit)
        result = self._completed(best)
        if best is latest:
            return result
        same = (latest.image and latest.image == best.image) or (
            latest.digest and latest.digest == best.digest
        )
        names = _OF_THE_LATEST + (_OF_THE_UPLOAD if same and latest.source else ())
        return result.model_copy(update={"earlier": best.sending, **_fields(latest, names)})

    @cached_property
    def shown(self) -> Evaluation | None:
        """The original, as people have edited it."""
        return self.original and self._curated(self.original)

    @property
    def picture(self) -> Picture:
        """The one that is shown. Edits wait under an empty hash until there is one."""
        return self.pictures.get(_picture_of(self.original)) or Picture(self.latest)

    @property
    def latest(self) -> str:
        """The last sending, or the deletion."""
        return self.sendings[-1].sending if self.sendings else self.floor

    @property
    def curation(self) -> Curation:
        return self.picture.curation

    @property
    def replaced(self) -> list[Evaluation]:
        """The last results of each other picture, newest first."""
        others = self.pictures.keys() - {_picture_of(self.original)}
        results = [self.result_of(sha256) for sha256 in others]
        shown = [self._curated(one) for one in results if one and finished_well(one)]
        return sorted(shown, key=lambda one: one.sending, reverse=True)

    @property
    def files(self) -> tuple[str, ...]:
        return tuple(filter(None, dict.fromkeys(map(file_term, self.sendings))))

    def result_of(self, sha256: str) -> Evaluation | None:
        of_it = [one for one in self.sendings if _picture_of(one) == sha256]
        return self._completed(max(of_it, key=_merit)) if of_it else None

    def sending(self, sending: Sending) -> Evaluation | None:
        return next((one for one in self.sendings if one.sending == sending), None)

    def with_sending(self, evaluation: Evaluation) -> "Work":
        others = [one for one in self.sendings if one.sending != evaluation.sending]
        sendings = sorted([*others, evaluation], key=lambda one: one.sending)
        pictures = self.pictures
        if sha256 := _picture_of(evaluation):
            picture = pictures.get(sha256)
            if not picture or evaluation.sending < picture.since:
                first = replace(picture or Picture(""), since=evaluation.sending)
                pictures = pictures | {sha256: first}
        work = replace(self, sendings=_worth_keeping(sendings), pictures=pictures)
        return work._inheriting(self)._bounded()

    def without_sending(self, sending: Sending) -> "Work":
        sendings = tuple(one for one in self.sendings if one.sending != sending)
        return replace(self, sendings=sendings)._inheriting(self)

    def with_curation(self, curation: Curation) -> "Work":
        return self._with_picture(replace(self.picture, curation=curation))

    def with_duplicate(self, flag: Flag | None) -> "Work":
        """A person who cleared the flag has not seen another work that it comes to name."""
        before, curation = self.picture.duplicate, self.curation
        if flag and before and flag.of != before.of and "duplicate" in curation.cleared:
            cleared = [kind for kind in curation.cleared if kind != "duplicate"]
            curation = curation.model_copy(update={"cleared": cleared})
        return self._with_picture(Picture(self.picture.since, curation, flag))

    def deleted(self, sending: Sending) -> "Work":
        """Only what was sent after the deletion is left."""
        work = Work(self.id, floor=sending, revision=self.revision)
        for later in self.sendings:
            if later.sending > sending:
                work = work.with_sending(later)
        gone = [sha256 for sha256, one in self.pictures.items() if one.since <= sending]
        return replace(
            work,
            deleted_files=tuple(dict.fromkeys([*self.deleted_files, *self.files]))[-MAX_PICTURES:],
            dropped=tuple(filter(None, dict.fromkeys([*self.dropped, *gone]))),
        )

    def _with_picture(self, picture: Picture) -> "Work":
        if not self.sendings or picture == self.picture:
            return self
        return replace(self, pictures=self.pictures | {_picture_of(self.original): picture})

    def _curated(self, evaluation: Evaluation) -> Evaluation:
        if not (picture := self.pictures.get(_picture_of(evaluation))):
            return evaluation
        if picture.duplicate:
            flags = [picture.duplicate, *evaluation.flags]
            evaluation = evaluation.model_copy(update={"flags": flags})
        untouched = picture.curation is _UNTOUCHED or picture.curation == _UNTOUCHED
        return evaluation if untouched else curated(evaluation, picture.curation)

    def _completed(self, result: Evaluation) -> Evaluation:
        """A half that is missing comes from an earlier sending of the same picture."""
        for older in reversed(self.sendings):
            if older.sending < result.sending and older.image == result.image:
                for half in _halves(older) - _halves(result):
                    taken = _fields(older, _HALVES[half])
                    result = result.model_copy(update={"earlier": older.sending, **taken})
        return result

    def _inheriting(self, before: "Work") -> "Work":
        """When another picture comes to be shown, what was entered about the work goes with it."""
        if not before.pictures:
            return self
        old, new = before.original, self.original
        if not old or not new or _picture_of(old) == _picture_of(new):
            return self
        work = self.with_curation(inherited(before.curation, old, self.curation, new))
        if _picture_of(new) and _NO_PICTURE in work.pictures:
            return replace(work, pictures={k: v for k, v in work.pictures.items() if k})
        return work

    def _bounded(self) -> "Work":
        if len(self.pictures) <= MAX_PICTURES:
            return self
        used = {sha256: one.since for sha256, one in self.pictures.items()}
        used |= {_picture_of(one): one.sending for one in self.sendings}
        spared = {_NO_PICTURE, _picture_of(self.original), _picture_of(self.sendings[-1])}
        oldest = min(used.keys() - spared, key=used.__getitem__)
        return replace(
            self,
            sendings=tuple(one for one in self.sendings if _picture_of(one) != oldest),
            pictures={sha256: one for sha256, one in self.pictures.items() if sha256 != oldest},
            floor=max(self.floor, used[oldest]),
            dropped=(*self.dropped, oldest),
        )


def _picture_of(evaluation: Evaluation | None) -> str:
    return evaluation.image.sha256 if evaluation and evaluation.image else _NO_PICTURE


def _fields(evaluation: Evaluation, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: getattr(evaluation, name) for name in names}


def _halves(evaluation: Evaluation) -> set[str]:
    return {half for half in _HALVES if getattr(evaluation, half)}


def finished_well(evaluation: Evaluation) -> bool:
    return evaluation.status in ("complete", "partial")


def _merit(evaluation: Evaluation) -> tuple[bool, bool, Sending]:
    return finished_well(evaluation), bool(_halves(evaluation)), evaluation.sending


def _worth_keeping(sendings: list[Evaluation]) -> tuple[Evaluation, ...]:
    kept: list[Evaluation] = []
    bettered: dict[str, set[str]] = {}
    unfinished = 0
    for one in reversed(sendings):
        later = bettered.get(_picture_of(one))
        if kept and (one.status == "failed" or (later and _halves(one) <= later)):
            continue
        if finished_well(one):
            bettered[_picture_of(one)] = _halves(one) | (later or set())
        elif (unfinished := unfinished + 1) > _MAX_UNFINISHED:
            continue
        kept.append(one)
    return tuple(reversed(kept))
