"""Pictures whose colours and layout are known."""

import io

from PIL import Image, ImageDraw

from artjury.evidence.measure import measure
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.upload import EARLIEST
from artjury_loadtest.bench.pictures import drawn


def jpeg(picture):
    picture.save(file := io.BytesIO(), "JPEG", quality=90)
    return file.getvalue()


def disc(x=0.25, y=0.25):
    """A red disc on blue."""
    picture = Image.new("RGB", (640, 480), "#27478e")
    ImageDraw.Draw(picture).circle((640 * x, 480 * y), 70, "#e02818")
    return jpeg(picture)


def stripes(degrees):
    """Level at 0, and turned anticlockwise."""
    picture = Image.new("RGB", (800, 800), "white")
    for top in range(0, 800, 60):
        ImageDraw.Draw(picture).rectangle((0, top, 800, top + 25), "black")
    return jpeg(picture.rotate(degrees, Image.Resampling.BILINEAR).crop((160, 160, 640, 640)))


def pencil_drawing():
    picture = Image.new("RGB", (640, 480), "#f4f2ec")
    for radius in range(30, 200, 35):
        ImageDraw.Draw(picture).circle((320, 240), radius, outline="#333", width=3)
    return jpeg(picture)


def painting(seed):
    return drawn(seed, (400, 320))


def evaluation(picture, **fields):
    return Evaluation(id="work", sending=EARLIEST, evidence=measure(picture), **fields)
