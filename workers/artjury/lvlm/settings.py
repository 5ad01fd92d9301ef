"""Which LVLM writes the critiques."""

from typing import Literal

from pydantic import Field, SecretStr

from artjury.section import Section

ProviderName = Literal["local", "openai", "gemini", "qwen", "anthropic", "none"]


class LvlmSettings(Section):
    provider: ProviderName = Field(default="local", description="`none` skips the critique.")
    model: str | None = Field(default=None, description="Unset, the provider's default.")
    base_url: str | None = Field(default=None, description="Unset, the provider's own address.")
    api_key: SecretStr | None = Field(default=None, description="Or the provider's usual variable.")
    concurrency: int = Field(default=8, ge=1, description="Most calls in flight in one process.")
