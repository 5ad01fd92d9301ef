import pytest

from artjury.settings.load import load_settings
from artjury_contracts.failures import Misconfigured


def test_flags_win_over_the_environment_and_that_over_the_file(tmp_path, monkeypatch):
    saved = '[lvlm]\r\nprovider = "qwen"\r\nmodel = "file"\r\nconcurrency = 3\r\n'
    (tmp_path / "artjury.toml").write_text(saved, "utf-8-sig")
    monkeypatch.setenv("ARTJURY_LVLM__TIMEOUT", "5")
    monkeypatch.setenv("ARTJURY_LVLM__MODEL", "environment")
    lvlm = load_settings(lvlm={"timeout": 7, "model": None}).lvlm
    assert (lvlm.timeout, lvlm.model, lvlm.concurrency) == (7, "environment", 3)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("LVLM__APIKEY", "lvlm.apikey"),
        ("LVLM__PROVIDER", "lvlm.provider"),
        ("INTAKE__ROOT", "intake.root"),
        ("KAFKA__PASSWORD", "SASL"),
        ("LVLM_PROVIDER", "ARTJURY_LVLM__PROVIDER"),
        ("MONGO_URI", "ARTJURY_MONGO__URI"),
    ],
)
def test_a_bad_setting_is_named_without_its_value(monkeypatch, name, cause):
    monkeypatch.setenv(f"ARTJURY_{name}", "hunter2")
    if name.endswith("PASSWORD"):
        monkeypatch.setenv("ARTJURY_KAFKA__USERNAME", "jury")
    with pytest.raises(Misconfigured, match=cause) as refusal:
        load_settings()
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(("saved", "cause"), [("[lvlm", "not valid TOML"), ("[llm]\na=1", "llm")])
def test_a_bad_file_is_named(tmp_path, saved, cause):
    (tmp_path / "artjury.toml").write_text(saved)
    with pytest.raises(Misconfigured, match=cause):
        load_settings()
