"""The OpenAI format against a server that nobody here wrote: `transformers serve` with SmolVLM2."""

import io
import json
import sys
from pathlib import Path

import pytest
from PIL import Image

from artjury.lvlm.local.model import DEFAULT_MODEL
from artjury.vision.downloads import fetch
from artjury_contracts.failures import BadItem
from artjury_loadtest.services.servers import Server, free_port


@pytest.fixture
def served(tmp_path):
    """The default model, on one tile a picture: its usual 17 take minutes on a small CPU."""
    (folder := tmp_path / "smolvlm").mkdir()
    for file in fetch(DEFAULT_MODEL).iterdir():
        if file.name == "preprocessor_config.json":
            one_tile = json.loads(file.read_text()) | {"do_image_splitting": False}
            (folder / file.name).write_text(json.dumps(one_tile))
        else:
            (folder / file.name).symlink_to(file)
    port, program = free_port(), Path(sys.executable).with_name("transformers")
    command = [program, "serve", folder, "--device=cpu", "--host=127.0.0.1", f"--port={port}"]
    with Server(command, tmp_path, port, "Uvicorn running") as server:
        yield {"base_url": f"http://{server.address}", "model": str(folder), "api_key": None}


async def test_a_real_server_sees_the_picture_and_a_cut_off_reply_gives_no_score(rig, served):
    critic = await rig.critic(**served, max_tokens=6, asks=1, temperature=0)
    Image.new("RGB", (64, 64), "red").save(file := io.BytesIO(), "JPEG")
    red = file.getvalue()
    assert "red" in (await critic.ask(red, "What colour is this? Answer in one word.")).lower()
    with pytest.raises(BadItem, match="cut off at the token limit"):
        await critic.critique(red, rig.instruction)
