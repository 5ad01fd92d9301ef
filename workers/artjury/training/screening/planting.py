"""Entries that should be flagged, and some that should not, made from real pictures.

Each is a `Method`, whose strength only tells one draw from another.
"""

import io
from itertools import pairwise
from random import Random

import cv2
import numpy as np
from PIL import ImageDraw, ImageEnhance, ImageFilter, ImageOps
from PIL.Image import Image, Resampling, fromarray, new
from PIL.Image import open as open_image

from artjury.training.screening.scenes import photographed, surface


def resaved(picture: Image, _: float, chance: Random) -> Image:
    picture.save(
        file := io.BytesIO(), chance.choice(["JPEG", "WEBP"]), quality=chance.randint(35, 85)
    )
    return open_image(file).convert("RGB")


def resized(picture: Image, _: float, chance: Random) -> Image:
    filters = [Resampling.LANCZOS, Resampling.BICUBIC, Resampling.BILINEAR]
    return ImageOps.scale(picture, chance.choice([0.4, 0.5, 0.7, 1.5]), chance.choice(filters))


def cropped(picture: Image, _: float, chance: Random) -> Image:
    """Up to a tenth goes from each side."""
    left, top, right, bottom = (round(side * chance.uniform(0, 0.1)) for side in picture.size * 2)
    return ImageOps.crop(picture, (left, top, right, bottom))


def brightened(picture: Image, _: float, chance: Random) -> Image:
    return ImageEnhance.Brightness(picture).enhance(chance.uniform(1.1, 1.35))


def all_four(picture: Image, strength: float, chance: Random) -> Image:
    for method in (cropped, brightened, resized, resaved):
        picture = method(picture, strength, chance)
    return picture


COPYING = (resaved, resized, cropped, brightened, all_four)


def shrunk(picture: Image, _: float, chance: Random) -> Image:
    return ImageOps.contain(picture, (side := chance.randint(64, 280), side))


def softened(picture: Image, _: float, chance: Random) -> Image:
    """A Gaussian blur of 2.5 to 12 pixels in 800."""
    radius = max(picture.size) / 800 * 2.5 * 4.8 ** chance.random()
    return _with_grain(picture.filter(ImageFilter.GaussianBlur(radius)), chance)


def enlarged(picture: Image, _: float, chance: Random) -> Image:
    small = ImageOps.contain(picture, (side := chance.randint(50, 130), side))
    return small.resize(picture.size, chance.choice([Resampling.BILINEAR, Resampling.BICUBIC]))


def shaken(picture: Image, _: float, chance: Random) -> Image:
    """The camera moves 12 to 36 pixels in 800, in any direction."""
    reach = round(max(picture.size) / 800 * chance.uniform(6, 18))
    angle = chance.choice([0, np.pi / 2, *(chance.uniform(0, np.pi) for _ in range(3))])
    x, y = reach * np.cos(angle), reach * np.sin(angle)
    path = new("F", (2 * reach + 1,) * 2)
    ImageDraw.Draw(path).line([reach - x, reach - y, reach + x, reach + y], 1)
    kernel = np.asarray(path)
    return _with_grain(
        fromarray(cv2.filter2D(np.asarray(picture), -1, kernel / kernel.sum())), chance
    )


def empty_page(picture: Image, _: float, chance: Random) -> Image:
    """Paper or one flat colour: as a file, a scan or a photograph."""
    tone = chance.choice([chance.randint(225, 255)] * 3 + [chance.randint(0, 255)])
    colour = [min(max(tone - chance.randint(0, warmth), 0), 255) for warmth in (3, 10, 28)]
    if chance.random() < 0.15:
        colour = [chance.randrange(256) for _ in range(3)]
    page = new("RGB", ImageOps.contain(picture, (800, 800)).size, tuple(colour))
    if chance.random() < 0.25:
        return page
    page = surface(page.size, colour, chance, chance.choice([0, 1.5, 3]))
    if chance.random() < 0.3:
        shade = new("L", (8, 8))
        ImageDraw.Draw(shade).circle((chance.randrange(8), 7), 3, chance.randint(10, 60))
        page.paste("black", mask=shade.resize(page.size, Resampling.BICUBIC))
    draw = ImageDraw.Draw(page)
    for _ in range(chance.choice([0, 0, 0, 2, 6])):
        dust = chance.randrange(page.width), chance.randrange(page.height)
        draw.circle(dust, chance.uniform(0.5, 1.5), tuple(round(0.7 * level) for level in colour))
    return photographed(page, chance)


def grainy_page(picture: Image, strength: float, chance: Random) -> Image:
    """An empty page in poor light, from a small camera."""
    page = ImageOps.scale(empty_page(picture, strength, chance), chance.choice([0.5, 0.7, 1, 1]))
    return resaved(photographed(page, chance, most_noise=14), strength, chance)


def colour_field(picture: Image, _: float, chance: Random) -> Image:
    """No fault: bands of the picture's own colours, whose edges melt into their ground."""
    small = picture.resize((4, 4), Resampling.NEAREST)
    colours = [small.getpixel(divmod(cell, 4)) for cell in chance.sample(range(16), 4)]
    field = new("RGB", picture.size, colours[0])
    width, height = field.size
    margin, count = chance.choice([-0.1, 0.04, 0.08, 0.12]), chance.randint(1, 3)
    tops = [0.03, *sorted(chance.uniform(0.25, 0.75) for _ in range(count - 1)), 0.97]
    for (top, bottom), colour in zip(pairwise(tops), colours[1:], strict=False):
        box = margin * width, top * height, (1 - margin) * width, bottom * height
        ImageDraw.Draw(field).rectangle(box, colour)
    soft = field.filter(ImageFilter.GaussianBlur(max(field.size) * chance.uniform(0.003, 0.025)))
    return _with_grain(ImageEnhance.Color(soft).enhance(chance.uniform(1, 2.5)), chance)


def pencilled(picture: Image, _: float, chance: Random) -> Image:
    """No fault: a line drawing as thin, faint strokes on paper."""
    ink = 1 - np.asarray(ImageOps.contain(picture.convert("L"), (800, 800)), np.float32) / 255
    thin = cv2.erode(ink, np.ones((chance.randint(2, 7),) * 2, np.uint8))
    tone = chance.randint(200, 255)
    paper = surface(thin.shape[::-1], (tone, tone - 3, tone - chance.randint(3, 20)), chance, 2)
    drawn = np.asarray(paper) * (1 - chance.uniform(0.12, 0.6) * thin[..., None])
    return photographed(fromarray(drawn.astype(np.uint8)), chance)


def with_margin(picture: Image, _: float, chance: Random) -> Image:
    """No fault: the white margin of a print, or of paper that was taped down."""
    margin = round(min(picture.size) * chance.uniform(0.01, 0.06))
    return ImageOps.expand(picture, margin, (tone := chance.randint(238, 255), tone, tone - 4))


def _with_grain(picture: Image, chance: Random) -> Image:
    """A sensor adds its noise after the lens has blurred."""
    return photographed(picture, chance) if chance.random() < 0.4 else picture
