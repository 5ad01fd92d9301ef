"""The local critique, beside a plain `generate` on the same model in transformers.

The peer has the same single tile and a key-value cache, and is in half precision where we are. It
writes as many tokens as our critiques have on average.
"""

import io
from statistics import fmean

from PIL import Image

from artjury.aeki.compiler import Compiler
from artjury.evidence.measure import measure
from artjury.lvlm.local.fork import TransformersNetwork
from artjury.lvlm.local.model import LocalModel, folder_of, target_for
from artjury.lvlm.local.outline import write_critique
from artjury.settings.aeki import AekiSettings
from artjury.settings.models import ModelSettings
from artjury_contracts.evaluation import StyleAnchor
from artjury_contracts.styles import Style
from artjury_loadtest.bench.pictures import renditions
from artjury_loadtest.bench.race import Row, race

_ROUNDS = 2


def critique() -> list[Row]:
    model = LocalModel.load(None, ModelSettings())
    plain = TransformersNetwork(folder_of(None), target_for(ModelSettings()))
    anchor = StyleAnchor(label=Style.IMPRESSIONISM, confidence=1, uncertain=False)
    instruction = Compiler(AekiSettings()).compile(anchor)
    # No picture comes twice, as the model remembers the last few.
    jpegs = renditions(1 + _ROUNDS)
    unseen, lengths = iter(jpegs), list[int]()

    def ours() -> int:
        jpeg = next(unseen)
        _, subject = model.judge(jpeg, instruction, ["a landscape", "hills"])
        text = write_critique(instruction, subject, measure(jpeg), "curator")
        lengths.append(len(plain.chat.encode(text)))
        return 1

    ours()
    _generate(plain, jpegs[0], instruction.text, 4)
    rates = race(
        {
            "ours": ours,
            "plain": lambda: _generate(plain, jpegs[0], instruction.text, round(fmean(lengths))),
        },
        rounds=_ROUNDS,
        warm_up=False,
    )
    peer = f"one plain `generate` of {fmean(lengths):.0f} tokens"
    return [Row("Local critique, one painting", rates["ours"], peer, rates["plain"], 2)]


def _generate(plain: TransformersNetwork, jpeg: bytes, prompt: str, tokens: int) -> int:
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
