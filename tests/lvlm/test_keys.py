"""A key goes only to the provider and the address that it was given for."""

import pytest

from artjury.lvlm.hosted.address import key_for
from artjury.settings.load import load_settings
from artjury.settings.lvlm import Endpoint

SAVED = """
[lvlm]
provider = "openai"
api_key = "sk-for-openai"
model = "gpt"
"""


@pytest.mark.parametrize(
    ("provider", "url", "sent"),
    [
        ("openai", None, True),
        ("openai", "https://eu.api.openai.com/v1", True),
        ("openai", "http://api.openai.com/v1", False),
        ("openai", "https://api.openai.com.example/v1", False),
        ("openai", "https://openrouter.ai", False),
        ("qwen", "https://dashscope-us.aliyuncs.com", True),
        ("qwen", "https://dashscope.oss-cn-beijing.aliyuncs.com", False),
    ],
)
def test_the_usual_variable_is_for_the_providers_own_hosts(monkeypatch, provider, url, sent):
    monkeypatch.setenv("OPENAI_API_KEY", "usual\n")
    monkeypatch.setenv("DASHSCOPE_API_KEY", "usual")
    assert key_for(Endpoint(provider=provider, base_url=url)) == ("usual" if sent else "")


async def test_another_server_never_sees_the_usual_variable(rig, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-openai")
    await rig.critique(await rig.critic(api_key=None))
    assert rig.asked[0].key == ""


@pytest.mark.parametrize("key_in_file", [True, False])
def test_choosing_another_provider_leaves_the_first_ones_settings(
    tmp_path, monkeypatch, key_in_file
):
    (tmp_path / "artjury.toml").write_text(SAVED + 'base_url = "http://127.0.0.1:1"')
    if not key_in_file:
        monkeypatch.setenv("ARTJURY_LVLM__API_KEY", "sk-for-openai")
    assert key_for(load_settings(lvlm={"provider": "openai"}).lvlm) == "sk-for-openai"
    other = load_settings(lvlm={"provider": "anthropic"}).lvlm
    assert (other.api_key, other.model, other.base_url) == (None, None, None)


def test_another_address_does_not_get_the_saved_key(tmp_path, monkeypatch):
    (tmp_path / "artjury.toml").write_text(SAVED)
    monkeypatch.setenv("ARTJURY_LVLM__BASE_URL", "http://127.0.0.1:1")
    assert key_for(load_settings().lvlm) == ""


def test_the_fallback_keeps_its_key_to_itself_too(tmp_path, monkeypatch):
    (tmp_path / "artjury.toml").write_text(SAVED.replace("lvlm", "lvlm.fallback"))
    monkeypatch.setenv("ARTJURY_LVLM__FALLBACK__PROVIDER", "gemini")
    assert load_settings().lvlm.fallback.api_key is None


def test_a_key_that_names_no_provider_is_for_the_one_chosen(monkeypatch):
    monkeypatch.setenv("ARTJURY_LVLM__API_KEY", "mine")
    assert key_for(load_settings(lvlm={"provider": "gemini"}).lvlm) == "mine"
