"""An image-text model of transformers, with its chat template cut where the user's text goes."""

import io
from pathlib import Path
from typing import Any

import torch
from PIL import Image
from transformers import AutoModelForImageTextToText, AutoProcessor
from transformers.utils import logging

from artjury.settings.models import ModelSettings
from artjury.vision.hardware import choose_device, choose_dtype

_USER_TEXT = "USER-TEXT"


class Chat:
    def __init__(self, folder: Path, settings: ModelSettings) -> None:
        device = choose_device(settings)
        dtype = choose_dtype(settings, device)
        # Language models are trained in bf16, and some overflow fp16.
        if dtype == torch.float16 and torch.cuda.is_bf16_supported(including_emulation=False):
            dtype = torch.bfloat16
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        self.processor = AutoProcessor.from_pretrained(folder, trust_remote_code=False)
        self.model: Any = AutoModelForImageTextToText.from_pretrained(
            folder, dtype=dtype, use_safetensors=True, trust_remote_code=False, use_kernels=False
        ).to(device)
        self.tokenizer = self.processor.tokenizer
        # Tiles of an enlarged rendition cost up to 17 times the whole picture, and show no more.
        if hasattr(self.processor.image_processor, "do_image_splitting"):
            self.processor.image_processor.do_image_splitting = False
        content = [{"type": "image"}, {"type": "text", "text": _USER_TEXT}]
        self._before, self._after = self.processor.apply_chat_template(
            [{"role": "user", "content": content}], add_generation_prompt=True
        ).split(_USER_TEXT)
        ends = self.model.generation_config.eos_token_id
        ends = ends if isinstance(ends, list) else [ends]
        self.ends: set[int] = {*ends, self.tokenizer.eos_token_id} - {None}

    def picture(self, jpeg: bytes) -> Any:
        """The model's inputs for the start of a user's turn, as far as the end of the picture."""
        has_start = self._before.startswith(self.tokenizer.bos_token or _USER_TEXT)
        return self.processor(
            text=self._before,
            images=[Image.open(io.BytesIO(jpeg))],
            add_special_tokens=not has_start,
            return_tensors="pt",
        ).to(self.model.device, self.model.dtype)

    def question(self, text: str, opening: str = "") -> list[int]:
        """The rest of the user's turn, and the words that the reply is made to start with."""
        gap = " " if opening and not self._after[-1:].isspace() else ""
        return self.encode(f"{text}{self._after}{gap}{opening}")

    def next_word(self, opening: str, word: str) -> int:
        """The first token of a word, as it is spelt after that opening."""
        return self.encode(f"{opening} {word}")[len(self.encode(opening))]

    def encode(self, text: str) -> list[int]:
        tokens: list[int] = self.tokenizer.encode(text, add_special_tokens=False)
        return tokens

    def decode(self, tokens: list[int]) -> str:
        text: str = self.tokenizer.decode(tokens, skip_special_tokens=True)
        return text
