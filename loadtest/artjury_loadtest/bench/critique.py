"""The local critique, beside plain `generate` calls on the same model.

The peer has the same number format, the same single tile and a key-value cache. It writes as many
tokens as our critiques have on average, counting the words that artjury supplies itself.
"""

import io
from itertools import islice
from statistics import fmean

from PIL import Image

from artjury.aeki.compiler import Compiler
from artjury.lvlm.answer import STYLE_PROMPT
from artjury.lvlm.local.chat import Chat
from artjury.lvlm.local.model import DEFAULT_MODEL, LocalModel
from artjury.settings.aeki import AekiSettings
from artjury.settings.models import ModelSettings
from artjury.vision.downloads import fetch
from artjury_contracts.evaluation import StyleAnchor
from artjury_contracts.styles import Style
from artjury_loadtest.bench.pictures import renditions
from artjury_loadtest.bench.race import Row, race

_BATCH, _ROUNDS = 8, 3
_STYLE_REPLY = '{"Style": "Impressionism", "Confidence": 0.9}'


def critique() -> list[Row]:
    model = LocalModel.load(None, ModelSettings())
    plain = Chat(fetch(DEFAULT_MODEL), ModelSettings())
    anchor = StyleAnchor(label=Style.IMPRESSIONISM, confidence=1, uncertain=False)
    instruction = Compiler(AekiSettings()).compile(anchor)
    # No picture comes twice, as the model remembers the last few.
    jpegs = renditions(1 + _ROUNDS * (_BATCH + 1))
    unseen, lengths = iter(jpegs), list[int]()

    def ours(count: int, *, with_style: bool) -> int:
        batch = list(islice(unseen, count))
        for jpeg in batch if with_style else []:
            model.anchor(jpeg)
        lengths.extend(c.call.output_tokens for c in model.critique(batch, [instruction] * count))
        return count

    ours(1, with_style=True)
    _generate(plain, jpegs[0], instruction.text, 4)
    rates = race(
        {
            "alone": lambda: ours(1, with_style=False),
            "batch": lambda: ours(_BATCH, with_style=True),
            "style": lambda: _generate(
                plain, jpegs[0], STYLE_PROMPT, len(plain.encode(_STYLE_REPLY))
            ),
            "answer": lambda: _generate(plain, jpegs[0], instruction.text, round(fmean(lengths))),
        },
        rounds=_ROUNDS,
        warm_up=False,
    )
    both = 1 / (1 / rates["style"] + 1 / rates["answer"])
    one = f"one plain `generate` of {fmean(lengths):.0f} tokens"
    return [
        Row("Local critique, one painting", rates["alone"], one, rates["answer"], 2),
        Row(
            f"Local style and critique, {_BATCH} a batch",
            rates["batch"],
            "the paper's two plain `generate` calls",
            both,
            4,
        ),
    ]


def _generate(plain: Chat, jpeg: bytes, prompt: str, tokens: int) -> int:
    content = [{"type": "image"}, {"type": "text", "text": prompt}]
    text = plain.processor.apply_chat_template(
        [{"role": "user", "content": content}], add_generation_prompt=True
    )
    inputs = plain.processor(text=text, images=[Image.open(io.BytesIO(jpeg))], return_tensors="pt")
    plain.model.generate(
        **inputs.to(plain.model.device, plain.model.dtype),
        min_new_tokens=tokens,
        max_new_tokens=tokens,
        do_sample=False,
        use_cache=True,
    )
    return 1
