"""Draws three pictures for `make demo`. They are made by this script, not by an artist.

python draw_pictures.py FOLDER
"""

import math
import random
import sys
from pathlib import Path

from PIL import Image, ImageChops, ImageDraw, ImageFilter

WIDTH, HEIGHT = 900, 675


def ridge(chance: random.Random, level: float, height: float) -> list[tuple[float, float]]:
    """The outline of a range of hills, closed along the bottom edge."""
    waves = [(chance.uniform(0, 7), 2.1**octave) for octave in range(6)]
    top = [
        (
            x,
            level
            + height * sum(math.sin(phase + x * pitch / 150) / pitch for phase, pitch in waves),
        )
        for x in range(WIDTH + 1)
    ]
    return [*top, (WIDTH, HEIGHT), (0, HEIGHT)]


def dotted_bay(chance: random.Random) -> Image.Image:
    scene = Image.new("RGB", (WIDTH, HEIGHT))
    pen = ImageDraw.Draw(scene)
    for y in range(HEIGHT):
        pen.line([(0, y), (WIDTH, y)], (130 + y // 3, 160 + y // 8, 225 - y // 4))
    pen.ellipse((590, 170, 690, 270), (255, 225, 120))
    pen.polygon(ridge(chance, 340, 30), (110, 100, 160))
    pen.rectangle((0, 390, WIDTH, HEIGHT), (60, 120, 175))
    pen.polygon([(615, 390), (665, 390), (710, 600), (570, 600)], (235, 190, 130))
    pen.polygon([(300, 290), (300, 470), (200, 470)], (250, 240, 225))
    pen.polygon([(185, 480), (340, 480), (315, 510), (210, 510)], (150, 55, 45))
    pen.polygon(ridge(chance, 610, 25), (70, 125, 70))
    picture = scene.copy()
    pen = ImageDraw.Draw(picture)
    for _ in range(45_000):
        x, y = chance.randrange(WIDTH), chance.randrange(HEIGHT)
        colour = tuple(round(value + chance.gauss(0, 26)) for value in scene.getpixel((x, y)))
        pen.circle((x, y), chance.uniform(2, 4), colour)
    return picture


def misty_peaks(chance: random.Random) -> Image.Image:
    picture = Image.new("RGB", (WIDTH, HEIGHT), (236, 228, 208))
    for level, ink in ((230, 150), (350, 90), (500, 25)):
        wash = Image.new("L", picture.size)
        ImageDraw.Draw(wash).polygon(outline := ridge(chance, level, 75), 255)
        mist = ImageChops.offset(wash, 0, 70).filter(ImageFilter.GaussianBlur(35))
        grain = Image.frombytes("L", (150, 25), chance.randbytes(3750)).resize(picture.size)
        wash = ImageChops.subtract(ImageChops.subtract(wash, mist), grain.point(lambda v: v // 5))
        picture.paste((ink, ink, ink), mask=wash.filter(ImageFilter.GaussianBlur(1.2)))
    pen = ImageDraw.Draw(picture)
    for x, y in chance.sample(outline[:-2], 22):
        for drop in range(0, 30, 5):
            pen.line([(x - drop / 3, y - 26 + drop), (x + drop / 3, y - 27 + drop)], "#181818", 2)
    pen.rectangle((815, 60, 845, 90), outline=(175, 40, 35), width=6)
    return picture


def drips(chance: random.Random) -> Image.Image:
    picture = Image.new("RGB", (WIDTH, HEIGHT), (214, 200, 172))
    pen = ImageDraw.Draw(picture)
    for _ in range(170):
        colour = chance.choice(["#15151a", "#15151a", "#f2efe6", "#b5442c", "#d9a531", "#4d6470"])
        x, y, heading = chance.uniform(0, WIDTH), chance.uniform(0, HEIGHT), chance.uniform(0, 7)
        turn, thickness = 0.0, chance.uniform(0.6, 3.5)
        for _ in range(chance.randrange(80, 500)):
            turn = 0.97 * turn + chance.gauss(0, 0.008)
            heading += turn
            x, y = x + math.cos(heading), y + math.sin(heading)
            thickness = min(6, max(0.5, thickness + chance.gauss(0, 0.18)))
            pen.circle((x, y), thickness, colour)
    return picture.filter(ImageFilter.GaussianBlur(0.6))


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for draw in (dotted_bay, misty_peaks, drips):
        if not (path := folder / f"{draw.__name__}.jpg").exists():
            draw(random.Random(7)).save(path, quality=92)
    print(f"The pictures in {folder} were drawn by {sys.argv[0]}, not by an artist.")
