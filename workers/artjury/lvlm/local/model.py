"""The `local` provider: an LVLM in this process.

A small model cannot write AEKI's JSON. So it reads the picture once, remarks on and rates each
principle in branches that run side by side, and the answer is assembled in code.
"""

import hashlib
import time
from collections.abc import Callable, Sequence
from functools import cached_property
from operator import eq
from pathlib import Path
from typing import Self, TypeVar

import torch
from torch import Tensor

from artjury.lvlm.local.chat import Chat
from artjury.lvlm.local.fork import Fork
from artjury.lvlm.local.outline import assemble, questions_for
from artjury.lvlm.local.questions import REMARKS, STYLE, SUBJECT, Question
from artjury.lvlm.local.rating import ALL_SCALES, Norms, sub_scores
from artjury.lvlm.local.tree import Tree, TreeReader
from artjury.lvlm.local.writing import write_replies, write_sentences
from artjury.pictures.blank import blank_rendition
from artjury.settings.models import ModelSettings
from artjury.vision.downloads import fetch
from artjury_contracts.evaluation import Call, StyleGuess
from artjury_contracts.failures import Misconfigured, describe
from artjury_contracts.messages import Critique, Instruction
from artjury_contracts.styles import Style

DEFAULT_MODEL = "HuggingFaceTB/SmolVLM2-500M-Video-Instruct"

_SENTENCES = [SUBJECT, *(remark for remarks in REMARKS.values() for remark in remarks)]
_LARGEST_BATCH = 16

Asked = TypeVar("Asked")
Result = TypeVar("Result")


class LocalModel:
    """Its methods block, and take turns: it is not for two threads at once."""

    @classmethod
    def load(cls, name_or_folder: str | None, settings: ModelSettings) -> Self:
        name = name_or_folder or DEFAULT_MODEL
        folder = fetch(name)
        try:
            chat = Chat(folder, settings)
        except Misconfigured:
            raise
        except Exception as error:  # transformers has no error class of its own.
            raise Misconfigured(
                f"{name} cannot be loaded as an image-text model with a chat template. "
                f"({describe(error)[:300]})"
            ) from None
        return cls(name, folder, chat)

    def __init__(self, name: str, folder: Path, chat: Chat) -> None:
        self.name, self._chat = name, chat
        self.digest = _digest(folder)
        self._norms = Norms.find(folder, self.digest)
        asked = repr([self.digest, self._norms, ALL_SCALES, _SENTENCES, STYLE])
        self.version = hashlib.sha256(asked.encode()).hexdigest()[:12]
        """Changes with the weights, the norms and the questions."""
        self._rating_words = [
            chat.next_word(scale.question.opening, word)
            for scale in ALL_SCALES
            for word in (scale.low, scale.high)
        ]
        if any(map(eq, self._rating_words[::2], self._rating_words[1::2])):
            raise Misconfigured(f"{name} cannot rate: opposite words start with the same token.")
        self._trees = TreeReader(chat) if TreeReader.fits(chat) else None

    @torch.inference_mode()
    def critique(
        self, jpegs: Sequence[bytes], instructions: Sequence[Instruction]
    ) -> list[Critique]:
        return self._in_batches(self._critique, jpegs, instructions)

    @torch.inference_mode()
    def odds(self, jpegs: Sequence[bytes], instructions: Sequence[Instruction]) -> Tensor:
        """The log-odds of each scale's high word, from which `Norms` are fitted."""

        def rate(jpegs: Sequence[bytes], instructions: Sequence[Instruction]) -> list[Tensor]:
            return list(self._rate(self._open(jpegs), instructions))

        return torch.stack(self._in_batches(rate, jpegs, instructions))

    @torch.inference_mode()
    def anchor(self, jpeg: bytes) -> StyleGuess:
        """The confidence is the name's share of the probability of all 16, not a written number."""
        names = [self._chat.next_word(STYLE.opening, style.caption) for style in Style]
        [logits] = self._open([jpeg]).read({(0, 0): self._chat.question(*STYLE)}, names)
        shares = logits.softmax(-1)
        return StyleGuess(label=list(Style)[shares.argmax()], confidence=float(shares.max()))

    @torch.inference_mode()
    def ask_many(
        self, jpegs: Sequence[bytes], prompts: Sequence[str], max_tokens: int
    ) -> list[str]:
        """Plain greedy replies, with nothing added or checked."""

        def ask(jpegs: Sequence[bytes], prompts: Sequence[str]) -> list[str]:
            return write_replies(self._chat, self._open(jpegs), prompts, max_tokens)

        return self._in_batches(ask, jpegs, prompts)

    def _in_batches(
        self,
        run: Callable[[Sequence[bytes], Sequence[Asked]], list[Result]],
        jpegs: Sequence[bytes],
        asked: Sequence[Asked],
    ) -> list[Result]:
        size = _LARGEST_BATCH if self._trees else 1
        parts = [slice(start, start + size) for start in range(0, len(jpegs), size)]
        return [result for part in parts for result in run(jpegs[part], asked[part])]

    def _open(self, jpegs: Sequence[bytes]) -> Tree | Fork:
        return self._trees.open(jpegs) if self._trees else Fork(self._chat, *jpegs)

    @cached_property
    def _habits(self) -> dict[Question, Tensor]:
        asked = {(0, n): self._chat.question(*question) for n, question in enumerate(_SENTENCES)}
        habits = self._open([blank_rendition()]).read(asked).log_softmax(-1).cpu()
        return dict(zip(_SENTENCES, habits, strict=True))

    def _critique(
        self, jpegs: Sequence[bytes], instructions: Sequence[Instruction]
    ) -> list[Critique]:
        habits, start = self._habits, time.perf_counter()
        reading = self._open(jpegs)
        questions = {
            (row, number): question
            for row, instruction in enumerate(instructions)
            for number, question in enumerate(questions_for(instruction))
        }
        # Before the instruction is read: with it, a small model writes of the style, not the work.
        sentences = write_sentences(self._chat, reading, jpegs, questions, habits)
        odds = self._rate(reading, instructions)
        seconds = (time.perf_counter() - start) / len(jpegs)
        critiques = []
        for row, instruction in enumerate(instructions):
            scores = sub_scores(odds[row], instruction.style, self._norms)
            said = {questions[at]: sentence for at, sentence in sentences.items() if at[0] == row}
            text = assemble(instruction, scores, said)
            call = Call(output_tokens=len(self._chat.encode(text)), seconds=seconds)
            critiques.append(
                Critique(sub_scores=scores, text=text, provider="local", model=self.name, call=call)
            )
        return critiques

    def _rate(self, reading: Tree | Fork, instructions: Sequence[Instruction]) -> Tensor:
        """Each picture alone: in bf16, its neighbours in a batch would move its scores."""
        asked = {(0, n): self._chat.question(*scale.question) for n, scale in enumerate(ALL_SCALES)}
        odds = []
        for row, instruction in enumerate(instructions):
            # The role and the anchor. The rubric after them flattens a small model's ratings.
            premise = self._chat.encode(instruction.text.partition("\n\n")[0] + "\n")
            logits = reading.premised(row, premise).read(asked, self._rating_words).cpu()
            odds.append((logits[:, 1::2] - logits[:, ::2]).diagonal())
        return torch.stack(odds)


def _digest(folder: Path) -> str:
    """Of a sample of the weights, since reading them all would take seconds."""
    digest = hashlib.sha256()
    for path in sorted(folder.glob("*.safetensors")):
        with path.open("rb") as file:
            for sixtyfourth in range(64):
                file.seek(path.stat().st_size * sixtyfourth // 64)
                digest.update(file.read(4096))
    return digest.hexdigest()[:12]
