"""What a user could write in an afternoon: `python -m artjury_loadtest.bench.plain_script FOLDER`.

It decodes each picture whole, and runs both models in eager fp32 and then the same heads. Batches
are no faster on a CPU, so it takes one picture at a time.
"""

import sys
from pathlib import Path

import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional as F
from transformers import AutoImageProcessor, SiglipVisionModel

from artjury.aansps.network import CANVAS, Trunk, pretrained_weights, to_input
from artjury.aansps.scorer import Heads
from artjury.aeki.anchor import StyleHead
from artjury.settings.models import ModelSettings
from artjury.vision.checkpoint import load_checkpoint
from artjury.vision.embedder import SERVED
from artjury.vision.siglip import TEXTURE_DEPTH


class PlainModels:
    """Both models as their own libraries run them. The tests hold the tuned paths to these."""

    def __init__(self) -> None:
        self._processor = AutoImageProcessor.from_pretrained(SERVED.folder(), backend="pil")
        self._tower = SiglipVisionModel.from_pretrained(SERVED.folder(), use_kernels=False)
        self._trunk = Trunk(pretrained_weights()).eval()

    @torch.no_grad()
    def look(self, picture: Image.Image) -> tuple[Tensor, Tensor]:
        """The embedding and the features, each as a batch of one."""
        seen = self._tower(
            **self._processor(picture, return_tensors="pt"), output_hidden_states=True
        )
        texture = F.layer_norm(seen.hidden_states[TEXTURE_DEPTH], (SERVED.width,)).mean(1)
        embedding = torch.cat([F.normalize(seen.pooler_output), F.normalize(texture)], 1)
        return embedding, self._trunk(to_input(picture)[None]).mean((2, 3))


def main(folder: Path) -> None:
    models, styles = PlainModels(), StyleHead.load(ModelSettings())
    heads = Heads(load_checkpoint("aansps"))
    for path in sorted(folder.iterdir()):
        embedding, features = models.look(CANVAS.fit(Image.open(path).convert("RGB")))
        scores = heads.scores(torch.cat([embedding, features], 1))
        print(path.name, styles.rank(embedding.numpy())[0][0].label, scores.tolist(), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
