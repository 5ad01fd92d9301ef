"""Tiny models with random weights, saved as folders: each is checked against plain transformers."""

import io
import json

import pytest
import torch
import transformers as hf
from PIL import Image
from tokenizers import ByteLevelBPETokenizer

from artjury.aeki.compiler import Compiler
from artjury.aeki.matrix import NEUTRAL
from artjury.lvlm.local.model import LocalModel, target_for
from artjury.lvlm.local.questions import SCALES
from artjury.lvlm.local.rating import ALL_SCALES, NORMS_FILE, Norms
from artjury.lvlm.local.smolvlm import SmolVlm
from artjury.settings.aeki import AekiSettings
from artjury.settings.models import ModelSettings
from artjury_contracts.failures import Misconfigured
from artjury_contracts.styles import Principle, Style
from artjury_loadtest.bench.pictures import drawn

JPEGS = [drawn(0, (56, 56)), drawn(1, (56, 56))]
INSTRUCTIONS = [Compiler(AekiSettings()).instruct(s, NEUTRAL) for s in (Style.CUBISM, None)]
EXACT = ModelSettings(precision="fp32")
LAYERS = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 4}
TEXT = LAYERS | {"num_hidden_layers": 2, "num_key_value_heads": 2, "initializer_range": 0.3}
VISION = LAYERS | {"num_hidden_layers": 2, "image_size": 28, "patch_size": 14}


def template(picture):
    return "User: " + picture + "{{ messages[0].content[1].text }}\nAssistant:"


def llava(tokenizer):
    config = hf.LlavaConfig(
        text_config=TEXT | {"model_type": "llama", "vocab_size": len(tokenizer)},
        vision_config=VISION,
        image_token_id=tokenizer.convert_tokens_to_ids("<image>"),
    )
    pictures = hf.CLIPImageProcessor(size={"shortest_edge": 28}, crop_size=28)
    return config, hf.LlavaProcessor(
        pictures, tokenizer, 14, "default", template("<image>\n"), num_additional_image_tokens=1
    )


def qwen2_vl(tokenizer):
    """Its positions have three dimensions, and the model keeps them between calls."""
    marks = ["<|vision_start|>", "<|image_pad|>", "<|vision_end|>"]
    tokenizer.add_tokens([*marks, "<|video_pad|>"], special_tokens=True)
    start, image, _ = tokenizer.convert_tokens_to_ids(marks)
    rope = {"rope_type": "default", "rope_theta": 100.0, "mrope_section": [2, 1, 1]}
    config = hf.Qwen2VLConfig(
        text_config=TEXT | {"vocab_size": len(tokenizer), "rope_parameters": rope},
        vision_config={"depth": 1, "embed_dim": 32, "hidden_size": 32, "num_heads": 4},
        vision_start_token_id=start,
        image_token_id=image,
    )
    parts = hf.Qwen2VLImageProcessor(), tokenizer, hf.Qwen2VLVideoProcessor()
    return config, hf.Qwen2VLProcessor(*parts, chat_template=template("".join(marks)))


def smolvlm(tokenizer):
    """The default model's architecture, which artjury runs itself."""
    marks = ["<|im_start|>", "<fake_token_around_image>", "<global-img>", "<end_of_utterance>"]
    tokenizer.add_tokens(marks, special_tokens=True)
    text = {"model_type": "llama", "vocab_size": len(tokenizer), "head_dim": 8}
    wide = {
        "hidden_size": 128,
        "num_attention_heads": 2,
        "image_size": 56,
        "initializer_range": 0.1,
    }
    config = hf.SmolVLMConfig(
        text_config=TEXT | text,
        vision_config=VISION | wide,
        image_token_id=tokenizer.convert_tokens_to_ids("<image>"),
        pad_token_id=0,
    )
    pictures = hf.SmolVLMImageProcessor(
        do_image_splitting=False, do_resize=False, max_image_size={"longest_edge": 56}
    )
    chat = "<|im_start|>User:<image>{{ messages[0].content[1].text }}<end_of_utterance>\nAssistant:"
    return config, hf.SmolVLMProcessor(pictures, tokenizer, hf.SmolVLMVideoProcessor(), 4, chat)


BUILDERS = {
    "llava on llama": llava,
    "qwen2-vl": qwen2_vl,
    "smolvlm": smolvlm,
}


@pytest.fixture(scope="module", params=BUILDERS)
def folder(request, tmp_path_factory):
    words = ByteLevelBPETokenizer()
    corpus = [f" {scale.low} {scale.high} {scale.question}" for scale in ALL_SCALES]
    words.train_from_iterator(corpus, min_frequency=1, special_tokens=["<end>", "<image>"])
    tokenizer = hf.PreTrainedTokenizerFast(tokenizer_object=words._tokenizer, eos_token="<end>")
    config, processor = BUILDERS[request.param](tokenizer)
    torch.manual_seed(0)
    folder = tmp_path_factory.mktemp("model")
    hf.AutoModelForImageTextToText.from_config(config).save_pretrained(folder)
    processor.save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def model(folder):
    config = json.loads((folder / "config.json").read_text())
    if config["model_type"] != "smolvlm":
        return LocalModel.load(str(folder), EXACT)
    config["text_config"] |= config["text_config"]["rope_parameters"]  # As the default spells it.
    (folder / "config.json").write_text(json.dumps(config))
    return LocalModel("tiny", folder, SmolVlm(folder, target_for(EXACT)))


@pytest.fixture(scope="module")
def plain(folder):
    processor = hf.AutoProcessor.from_pretrained(folder)
    network = hf.AutoModelForImageTextToText.from_pretrained(folder)

    def generate(jpeg, prompt, opening, tokens):
        content = [{"type": "image"}, {"type": "text", "text": prompt}]
        text = processor.apply_chat_template([{"role": "user", "content": content}]) + opening
        inputs = processor(text=text, images=[Image.open(io.BytesIO(jpeg))], return_tensors="pt")
        output = network.generate(
            **inputs, max_new_tokens=tokens, output_logits=True, return_dict_in_generate=True
        )
        reply = processor.decode(output.sequences[0, -tokens:], skip_special_tokens=True)
        return reply.strip(), lambda word: output.logits[0][0, processor.tokenizer.encode(word)[0]]

    return generate


def test_batched_replies_are_those_of_plain_generate(model, plain):
    prompts = ["Describe it.", "Say a great deal more about this other picture. " * 30]
    expected = [plain(jpeg, prompt, "", 8)[0] for jpeg, prompt in zip(JPEGS, prompts, strict=True)]
    assert model.ask_many(JPEGS, prompts, 8) == expected


def test_a_branch_gets_the_odds_that_it_would_get_alone(model, plain):
    odds = list(map(model.odds, JPEGS, INSTRUCTIONS))
    for row, column in (0, 0), (1, 4), (0, 8):
        (question, opening), low, high = ALL_SCALES[column]
        premise = INSTRUCTIONS[row].text.splitlines()[0]
        _, logit = plain(JPEGS[row], f"{premise}\n{question}", f" {opening}", 1)
        expected = float(logit(f" {high}") - logit(f" {low}"))
        assert float(odds[row][column]) == pytest.approx(expected, abs=0.002)


def test_with_no_norms_a_score_is_the_probability_of_the_high_words(model):
    scores, subject = model.judge(JPEGS[0], INSTRUCTIONS[0], [])
    odds = model.odds(JPEGS[0], INSTRUCTIONS[0])[: len(SCALES[Principle.CONTRAST_HARMONY])]
    expected = 100 * float(odds.sigmoid().mean())
    assert scores[Principle.CONTRAST_HARMONY] == pytest.approx(expected, abs=0.1)
    assert subject is None


@pytest.mark.parametrize("folder", ["llava on llama"], indirect=True)
def test_norms_in_a_models_folder_centre_its_scores(folder, model):
    jpegs = [drawn(seed, (40, 40)) for seed in range(20)]
    odds = torch.stack([model.odds(jpeg, INSTRUCTIONS[1]) for jpeg in jpegs])
    norms = Norms.fit(odds, {Style.CUBISM: odds[:5] + 3})
    standard = norms.standardise(odds + 3, Style.CUBISM)
    assert standard.mean(0).tolist() == pytest.approx([0] * 4, abs=0.05)
    assert standard.std(0).tolist() == pytest.approx([1] * 4, abs=0.05)
    try:
        (folder / NORMS_FILE).write_text(norms.model_dump_json())
        assert LocalModel.load(str(folder), EXACT).version != model.version
        (folder / NORMS_FILE).write_text('{"means": [1]}')
        with pytest.raises(Misconfigured, match="is not valid: means"):
            LocalModel.load(str(folder), EXACT)
    finally:
        (folder / NORMS_FILE).unlink()


def test_a_folder_with_no_such_model_gives_a_plain_message(tmp_path):
    with pytest.raises(Misconfigured, match="cannot be loaded as an image-text model"):
        LocalModel.load(str(tmp_path), EXACT)
