"""The `local` provider's model: an LVLM in this process.

A small model can neither write AEKI's JSON nor be trusted to describe a picture. So it only
answers short questions, and each answer is read from the odds of its next word.
"""

import hashlib
from collections.abc import Sequence
from operator import eq
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

import torch
from torch import Tensor

from artjury.lvlm.local.questions import STYLE, Scale, presence
from artjury.lvlm.local.rating import ALL_SCALES, Norms, sub_scores
from artjury.lvlm.local.smolvlm import SmolVlm
from artjury.settings.models import ModelSettings
from artjury.vision.downloads import fetch
from artjury.vision.hardware import Target, choose_device, choose_dtype
from artjury_contracts.evaluation import StyleGuess, SubScores
from artjury_contracts.failures import Misconfigured, describe
from artjury_contracts.messages import Instruction
from artjury_contracts.styles import Style

if TYPE_CHECKING:
    from artjury.lvlm.local.fork import TransformersNetwork

DEFAULT_MODEL = "HuggingFaceTB/SmolVLM2-500M-Video-Instruct"
DEFAULT_REVISION = "4cde9d208e19519c36917aa170fffc7e381aa0ad"
"""The shipped norms were fitted to exactly these weights."""

_DEFAULT_DIGEST = "102eb3d10498"
# The log-odds of yes at which it sees a subject. Absent ones get about -2.5.
_SEES = 0.2


class Judgement(NamedTuple):
    sub_scores: SubScores
    subject: str | None


def folder_of(name_or_folder: str | None) -> Path:
    name = name_or_folder or DEFAULT_MODEL
    return fetch(name, revision=DEFAULT_REVISION if name == DEFAULT_MODEL else None)


def target_for(settings: ModelSettings) -> Target:
    device = choose_device(settings)
    dtype = choose_dtype(settings, device)
    # Language models are trained in bf16, and some overflow fp16.
    if dtype == torch.float16 and torch.cuda.is_bf16_supported(including_emulation=False):
        dtype = torch.bfloat16
    return Target(device, dtype)


class LocalModel:
    """Its methods block. Only `judge` is for several threads, `at_once` of them."""

    @classmethod
    def load(cls, name_or_folder: str | None, settings: ModelSettings) -> Self:
        name, folder = name_or_folder or DEFAULT_MODEL, folder_of(name_or_folder)
        target = target_for(settings)
        if _digest(folder) == _DEFAULT_DIGEST:
            return cls(name, folder, SmolVlm(folder, target))
        from artjury.lvlm.local.fork import TransformersNetwork

        try:
            network = TransformersNetwork(folder, target)
        except Exception as error:  # transformers has no error class of its own.
            raise Misconfigured(
                f"{name} cannot be loaded as an image-text model with a chat template. "
                f"({describe(error)[:300]})"
            ) from None
        return cls(name, folder, network)

    def __init__(self, name: str, folder: Path, network: "SmolVlm | TransformersNetwork") -> None:
        self.name, self._network, self._chat = name, network, network.chat
        self.precision, self.at_once = network.precision, network.at_once
        digest = _digest(folder)
        self._norms = Norms.find(folder, digest)
        asked = repr([digest, self._norms, ALL_SCALES, STYLE, presence(""), _SEES])
        self.version = hashlib.sha256(asked.encode()).hexdigest()[:12]
        """Changes with the weights, the norms and the questions."""
        words = self._words(ALL_SCALES)
        if any(map(eq, words[::2], words[1::2])):
            raise Misconfigured(f"{name} cannot rate: opposite words start with the same token.")

    def judge(self, jpeg: bytes, instruction: Instruction, subjects: Sequence[str]) -> Judgement:
        """`subjects` grow more exact. It names the last that it sees with all before it."""
        odds = self.odds(jpeg, instruction, [presence(subject) for subject in subjects])
        ratings, sightings = odds.tensor_split([len(ALL_SCALES)])
        seen = int((sightings > _SEES).cumprod(0).sum())
        scores = sub_scores(ratings, instruction.style, self._norms)
        return Judgement(scores, subjects[seen - 1] if seen else None)

    @torch.inference_mode()
    def odds(self, jpeg: bytes, instruction: Instruction, more: Sequence[Scale] = ()) -> Tensor:
        """The log-odds of each scale's high word, from which `Norms` are fitted.

        Those of `more` follow. They are asked without the instruction, which makes it deny things.
        """
        # The role and the anchor. The rubric after them flattens a small model's ratings.
        premise = self._chat.encode(instruction.text.partition("\n\n")[0] + "\n")
        questions = [premise + self._chat.question(*scale.question) for scale in ALL_SCALES]
        questions += [self._chat.question(*scale.question) for scale in more]
        asked = {(0, number): question for number, question in enumerate(questions)}
        logits = self._network.open([jpeg]).read(asked, self._words([*ALL_SCALES, *more])).cpu()
        return (logits[:, 1::2] - logits[:, ::2]).diagonal()

    @torch.inference_mode()
    def anchor(self, jpeg: bytes) -> StyleGuess:
        """The confidence is the name's share of the probability of all 16, not a written number."""
        names = [self._chat.next_word(STYLE.opening, style.caption) for style in Style]
        [logits] = self._network.open([jpeg]).read({(0, 0): self._chat.question(*STYLE)}, names)
        shares = logits.softmax(-1)
        return StyleGuess(label=list(Style)[shares.argmax()], confidence=float(shares.max()))

    @torch.inference_mode()
    def ask_many(
        self, jpegs: Sequence[bytes], prompts: Sequence[str], max_tokens: int
    ) -> list[str]:
        """What a plain greedy `generate` would write for each picture."""
        size = self._network.largest_batch
        parts = [slice(start, start + size) for start in range(0, len(jpegs), size)]
        return [text for at in parts for text in self._write(jpegs[at], prompts[at], max_tokens)]

    def _write(self, jpegs: Sequence[bytes], prompts: Sequence[str], max_tokens: int) -> list[str]:
        reading = self._network.open(jpegs)
        written: list[list[int]] = [[] for _ in prompts]
        unread = {(row, 0): self._chat.question(prompt) for row, prompt in enumerate(prompts)}
        while unread:
            chosen = zip(unread, reading.read(unread).argmax(-1).tolist(), strict=True)
            unread = {}
            for (row, _), token in chosen:
                written[row].append(token)
                if token not in self._chat.ends and len(written[row]) < max_tokens:
                    unread[row, 0] = [token]
        return [self._chat.decode(tokens).strip() for tokens in written]

    def _words(self, scales: Sequence[Scale]) -> list[int]:
        return [
            self._chat.next_word(scale.question.opening, word)
            for scale in scales
            for word in (scale.low, scale.high)
        ]


def _digest(folder: Path) -> str:
    """Of a sample of the weights, since reading them all would take seconds."""
    digest = hashlib.sha256()
    for path in sorted(folder.glob("*.safetensors")):
        with path.open("rb") as file:
            for sixtyfourth in range(64):
                file.seek(path.stat().st_size * sixtyfourth // 64)
                digest.update(file.read(4096))
    return digest.hexdigest()[:12]
