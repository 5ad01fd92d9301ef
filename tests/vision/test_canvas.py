import io

import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st
from PIL import Image

from artjury.vision.canvas import Canvas

LENGTHS = st.integers(1, 150)


@given(LENGTHS, LENGTHS, st.booleans(), st.sampled_from(["RGB", "L"]))
@example(64, 48, False, "RGB")
def test_a_canvas_holds_the_whole_picture_and_nothing_of_the_last(width, height, stretch, mode):
    noise = np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)
    Image.fromarray(noise).convert(mode).save(file := io.BytesIO(), "JPEG")
    canvas = Canvas(64, Image.Resampling.BICUBIC, stretch)
    pixels = np.full(canvas.shape, 200, np.uint8)
    canvas.decode_into(file.getvalue(), pixels)
    fitted = canvas.fit(Image.open(file).convert("RGB"))
    assert (min if stretch else max)(fitted.size) == 64
    assert np.array_equal(pixels[..., :3], fitted.crop((0, 0, 64, 64)))
