"""Drawn frames, walls and tables to put a painting in, and a camera's light and noise."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

import cv2
import numpy as np
from PIL import ImageDraw, ImageFilter, ImageOps
from PIL.Image import Image, Resampling, Transform, fromarray, new
from PIL.Image import open as open_image

from artjury.training.degradations import Method

Colour = tuple[int, int, int]
Size = tuple[int, int]

_WOODS = [(70, 45, 25), (110, 70, 40), (150, 110, 70), (195, 160, 115), (45, 30, 20)]
_FRAMES = [*_WOODS, (185, 145, 60), (150, 115, 45), (20, 20, 20), (35, 35, 38), (225, 225, 220)]
_WALLS = [(225, 220, 208), (200, 195, 185), (180, 170, 150), (150, 150, 150), (215, 215, 215)]


def framing(backdrops: Sequence[Path]) -> Method:
    """`backdrops` are photographs, in front of which some of the works are held."""

    def framed(picture: Image, _: float, chance: Random) -> Image:
        picture = ImageOps.contain(picture, (640, 640))
        scene = chance.choice(["frame", "frame", "wall", "wall", "bare wall", "table", "room"])
        if scene in ("frame", "wall") or (scene == "room" and chance.random() < 0.5):
            picture = _in_frame(picture, chance)
        if scene == "frame":
            return picture
        share = chance.uniform(0.45, 0.86)
        width, height = (round(side / share * chance.uniform(1, 1.2)) for side in picture.size)
        size = width, height
        if scene == "room":
            ground = open_image(chance.choice(backdrops)).convert("RGB").resize(size)
        elif scene == "table":
            ground = surface(size, _near(chance.choice(_WOODS), chance), chance, 14, grained=True)
        else:
            painted = tuple(chance.randint(50, 200) for _ in range(3))
            ground = surface(size, _near(chance.choice([*_WALLS, painted]), chance), chance, 4)
        _lay(picture, ground, chance)
        return photographed(ground, chance) if chance.random() < 0.6 else ground

    return framed


def photographed(picture: Image, chance: Random, most_noise: float = 6) -> Image:
    """Uneven light, darker corners and a sensor's noise."""
    y, x = np.ogrid[-1 : 1 : picture.height * 1j, -1 : 1 : picture.width * 1j]
    across, down, corners = (chance.uniform(-0.1, 0.1) for _ in range(3))
    light = (0.96 + across * x + down * y - abs(corners) * (x**2 + y**2)).astype(np.float32)
    noise = _random(chance).standard_normal(light.shape, np.float32) * chance.uniform(0, most_noise)
    pixels = np.asarray(picture) * light[..., None] + noise[..., None]
    return fromarray(pixels.clip(0, 255).astype(np.uint8))


def surface(
    size: Size, colour: Sequence[int], chance: Random, roughness: float, *, grained: bool = False
) -> Image:
    """Plaster or paper, or wood if it is grained."""
    cells = (
        (chance.randint(30, 200), chance.randint(2, 8))
        if grained
        else (chance.randint(8, 200),) * 2
    )
    noise = _random(chance).standard_normal(cells[:: chance.choice([1, -1])], np.float32)
    noise = cv2.resize(noise, size, interpolation=cv2.INTER_CUBIC) * roughness * chance.random()
    return fromarray(
        (noise[..., None] + np.array(colour, np.float32)).clip(0, 255).astype(np.uint8)
    )


def _in_frame(picture: Image, chance: Random) -> Image:
    short = min(picture.size)
    if chance.random() < 0.35:
        mat = _near((240, 237, 228), chance)
        picture = ImageOps.expand(picture, round(short * chance.uniform(0.05, 0.18)), mat)
    width, colour = round(short * chance.uniform(0.05, 0.16)), _near(chance.choice(_FRAMES), chance)
    size = picture.width + 2 * width, picture.height + 2 * width
    frame = surface(size, colour, chance, chance.choice([0, 10, 35]))
    draw = ImageDraw.Draw(frame)
    for _ in range(chance.choice([0, 1, 3, 6])):
        inset, shade = chance.randrange(width), chance.uniform(0.4, 1.5)
        moulding = tuple(min(round(level * shade), 255) for level in colour)
        box = inset, inset, size[0] - 1 - inset, size[1] - 1 - inset
        draw.rectangle(box, outline=moulding, width=chance.randint(1, max(width // 4, 1)))
    frame.paste(picture, (width, width))
    return frame


def _lay(picture: Image, ground: Image, chance: Random) -> None:
    """Off centre, and perhaps askew and with a shadow."""
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float) * picture.size
    spare = np.subtract(ground.size, picture.size)
    placed = corners + spare * [chance.uniform(0.25, 0.75) for _ in range(2)]
    placed += _random(chance).uniform(-1, 1, (4, 2)) * spare.min() * chance.choice([0, 0.08, 0.25])
    inverse = cv2.getPerspectiveTransform(placed.astype(np.float32), corners.astype(np.float32))
    layer = picture.convert("RGBA").transform(
        ground.size, Transform.PERSPECTIVE, inverse.flatten()[:8].tolist(), Resampling.BILINEAR
    )
    if chance.random() < 0.6:
        depth = chance.uniform(0.2, 0.6)
        shadow = layer.getchannel("A").filter(ImageFilter.BoxBlur(7)).point(lambda a: a * depth)
        ground.paste(
            new("RGB", ground.size), (chance.randint(-8, 8), chance.randint(2, 12)), shadow
        )
    ground.paste(layer, mask=layer)


def _near(colour: Sequence[int], chance: Random) -> Colour:
    shift = chance.randint(-12, 12)
    red, green, blue = (min(max(level + shift + chance.randint(-5, 5), 0), 255) for level in colour)
    return red, green, blue


def _random(chance: Random) -> np.random.Generator:
    return np.random.default_rng(chance.getrandbits(32))
