"""Greedy writing, on all branches at once."""

import math
from collections.abc import Sequence

from torch import Tensor

from artjury.lvlm.local.chat import Chat
from artjury.lvlm.local.fork import Fork
from artjury.lvlm.local.prose import Prose, ended
from artjury.lvlm.local.questions import Question
from artjury.lvlm.local.tree import Branch, Tree

_LONGEST_SENTENCE = 30
_WIND_UP = 12
_CANDIDATES = 10
_PLAUSIBLE = math.log(0.1)
_HABIT = 0.45


def write_replies(
    chat: Chat, reading: Tree | Fork, prompts: Sequence[str], max_tokens: int
) -> list[str]:
    """What a plain greedy `generate` would write for each picture."""
    written: list[list[int]] = [[] for _ in prompts]
    unread = {(row, 0): chat.question(prompt) for row, prompt in enumerate(prompts)}
    while unread:
        chosen = zip(unread, reading.read(unread).argmax(-1).tolist(), strict=True)
        unread = {}
        for (row, _), token in chosen:
            written[row].append(token)
            if token not in chat.ends and len(written[row]) < max_tokens:
                unread[row, 0] = [token]
    return [chat.decode(tokens).strip() for tokens in written]


def write_sentences(
    chat: Chat,
    reading: Tree | Fork,
    jpegs: Sequence[bytes],
    questions: dict[Branch, Question],
    habits: dict[Question, Tensor],
) -> dict[Branch, str]:
    """A sentence for each question. One that does not come out whole is left out."""
    prose = [Prose(jpeg) for jpeg in jpegs]
    prompts = {branch: chat.question(*question) for branch, question in questions.items()}
    drafts = {
        branch: _Draft(chat, prose[branch[0]], prompts[branch][-1], habits[question])
        for branch, question in questions.items()
    }
    while prompts:
        best = reading.read(prompts).log_softmax(-1).topk(_CANDIDATES)
        ranked = zip(prompts, best.indices.tolist(), best.values.tolist(), strict=True)
        prompts = {
            branch: [drafts[branch].last]
            for branch, tokens, odds in ranked
            if drafts[branch].grow(dict(zip(tokens, odds, strict=True)))
        }
    return {
        branch: sentence
        for branch, draft in drafts.items()
        if (sentence := prose[branch[0]].sentence(questions[branch].opening, draft.text))
    }


class _Draft:
    """A habit is the log-probabilities of the first word when the picture is blank.

    That word names the sentence's subject, so it is chosen for what this picture adds.
    """

    def __init__(self, chat: Chat, prose: Prose, last: int, habit: Tensor) -> None:
        self._chat, self._prose, self._habit = chat, prose, habit
        self._pieces: list[str] = []
        self.last = last

    @property
    def text(self) -> str:
        return "".join(self._pieces)

    def grow(self, odds: dict[int, float]) -> bool:
        """Add the best of these tokens that the rules allow. False once there is no more to add."""
        # Some tokenizers drop a leading space, so each is decoded after the one before it.
        start = len(self._chat.decode([self.last]))
        pieces = {token: self._chat.decode([self.last, token])[start:] for token in odds}
        allowed = [token for token in odds if self._prose.allows(self._pieces, pieces[token])]
        if not allowed:
            return False
        plausible = [token for token in allowed if odds[token] >= odds[allowed[0]] + _PLAUSIBLE]
        if not self._pieces:
            plausible.sort(key=lambda token: _HABIT * float(self._habit[token]) - odds[token])
        elif len(self._pieces) > _WIND_UP:
            last_item = [t for t in allowed if (self._pieces[-1], pieces[t]) == (",", " and")]
            plausible = [t for t in plausible if ended(pieces[t])] or last_item or plausible
        self.last = plausible[0]
        self._pieces.append(pieces[self.last])
        self._prose.note(self.text)
        return not ended(self.text) and len(self._pieces) < _LONGEST_SENTENCE
