# mypy: disable-error-code="no-untyped-def,untyped-decorator,import-untyped,no-untyped-call"
"""Fills canvases with the JPEG decoders that data-centre GPUs have. Pillow cannot feed those."""

import io
import re
import struct
import warnings
from collections.abc import Mapping

import numpy as np
import torch
import triton
import triton.language as tl
from PIL import Image
from torch import Tensor
from triton.language import constexpr

from artjury.vision.canvas import Canvas

# The A100, H100 and B200 families. On the others, nvJPEG does most of its work on one CPU core.
CAPABILITIES = (8, 0), (9, 0), (10, 0)
# The frame header of a rendition: baseline, three components, colour at half resolution.
_FRAME = re.compile(rb"\xff\xc0\x00\x11\x08(....)\x03\x01\x22.\x02\x11.\x03\x11", re.DOTALL)
_FRAME_OFFSET, _LEAST_SIDE = 158, 64

# The decoder only reads the bytes, and copying them would slow the thread that feeds the GPU.
warnings.filterwarnings("ignore", "The given buffer is not writable", module=__name__)


def takes(canvas: Canvas, jpeg: bytes) -> bool:
    """Whether this is a whole rendition that needs no resizing, which is left to Pillow."""
    if not (frame := _FRAME.match(jpeg, _FRAME_OFFSET)) or not jpeg.endswith(b"\xff\xd9"):
        return False
    height, width = struct.unpack(">HH", frame[1])
    return min(width, height) >= _LEAST_SIDE and canvas.fitted((width, height)) == (width, height)


def decode_into(jpegs: Mapping[int, bytes], canvases: Tensor) -> list[Tensor]:
    """Decode each into the canvas of its index.

    Keep what this returns until the current stream has done so: the next decoding runs on a stream
    of its own, and would be given that memory.
    """
    from torchvision.io import decode_jpeg  # Deprecated: `works` notices when it is gone.

    encoded = [torch.frombuffer(jpeg, dtype=torch.uint8) for jpeg in jpegs.values()]
    decoded: list[Tensor] = decode_jpeg(encoded, device=canvases.device)
    place(dict(zip(jpegs, decoded, strict=True)), canvases)
    return decoded


def works(canvas: Canvas) -> bool:
    """Whether the current GPU has the decoders, and they agree with Pillow on colour noise."""
    if torch.cuda.get_device_capability() not in CAPABILITIES:
        return False
    noise = np.random.default_rng(0).integers(64, 192, (canvas.side, canvas.side, 3), np.uint8)
    Image.fromarray(noise).save(file := io.BytesIO(), "JPEG", quality=90)
    canvas.decode_into(file.getvalue(), expected := np.empty(canvas.shape, np.uint8))
    decoded = torch.empty(1, *canvas.shape, dtype=torch.uint8, device="cuda")
    try:
        decode_into({0: file.getvalue()}, decoded)
    except (ImportError, RuntimeError):
        return False
    return bool(np.abs(decoded.cpu().numpy().astype(int) - expected)[..., :3].mean() < 1)


def place(pictures: Mapping[int, Tensor], canvases: Tensor) -> None:
    """Put contiguous (3, height, width) pictures on their canvases.

    nvJPEG repeats each colour sample over 2 x 2 pixels where libjpeg interpolates, and the network
    notices. Mixing a pixel's colour with that of the three nearest blocks makes up the difference.
    """
    rows = [(index, each.data_ptr(), *each.shape[1:]) for index, each in pictures.items()]
    side = canvases.shape[1]
    table = torch.tensor(rows, device=canvases.device)
    _place[side, len(rows)](table, canvases.view(torch.int32), side, triton.next_power_of_2(side))


@triton.jit
def _luma(red, green, blue):
    return 0.299 * red + 0.587 * green + 0.114 * blue


@triton.jit
def _mixed(plane, y, x, near_y, near_x, width, inside):
    """A pixel's value, and its mix with its neighbours' in libjpeg's proportions."""
    own = tl.load(plane + y * width + x, inside, 0).to(tl.float32)
    beside = tl.load(plane + y * width + near_x, inside, 0).to(tl.float32)
    beside += tl.load(plane + near_y * width + x, inside, 0).to(tl.float32)
    across = tl.load(plane + near_y * width + near_x, inside, 0).to(tl.float32)
    return own, (9 * own + 3 * beside + across) / 16


@triton.jit
def _byte(value):
    return tl.minimum(tl.maximum(value + 0.5, 0.0), 255.0).to(tl.int32)


@triton.jit
def _place(table, canvases, SIDE: constexpr, SPAN: constexpr):
    y, x, row = tl.program_id(0), tl.arange(0, SPAN), table + 4 * tl.program_id(1)
    index, planes = tl.load(row), tl.load(row + 1).to(tl.pointer_type(tl.uint8))
    height, width = tl.load(row + 2).to(tl.int32), tl.load(row + 3).to(tl.int32)
    inside = x < tl.where(y < height, width, 0)
    near_y = tl.minimum(tl.maximum(y + y % 2 * 2 - 1, 0), height - 1)
    near_x = tl.minimum(tl.maximum(x + x % 2 * 2 - 1, 0), width - 1)
    r, red = _mixed(planes, y, x, near_y, near_x, width, inside)
    g, green = _mixed(planes + height * width, y, x, near_y, near_x, width, inside)
    b, blue = _mixed(planes + 2 * height * width, y, x, near_y, near_x, width, inside)
    detail = _luma(r, g, b) - _luma(red, green, blue)
    pixel = _byte(red + detail) | _byte(green + detail) << 8 | _byte(blue + detail) << 16
    tl.store(canvases + (index * SIDE + y) * SIDE + x, pixel, x < SIDE)
