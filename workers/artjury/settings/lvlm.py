"""Which LVLM writes the critiques, how fast it is called, and what it may cost."""

import re
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, JsonValue, SecretStr, field_validator, model_validator

from artjury.settings.section import SettingsSection

ProviderName = Literal["local", "openai", "gemini", "qwen", "anthropic", "none"]


class Endpoint(SettingsSection):
    """One model at one provider."""

    provider: ProviderName = Field(default="local", description="`none` skips the critique.")
    model: str | None = Field(default=None, description="Unset, the provider's default.")
    base_url: str | None = Field(default=None, description="Unset, the provider's own address.")
    api_key: SecretStr | None = Field(
        default=None, description="At the provider's own address, its usual variable will do."
    )
    concurrency: int = Field(
        default=8, ge=1, description="Most calls in flight in one process, for each lane."
    )
    requests_per_minute: float | None = Field(
        default=None, gt=0, description="A ceiling for one process. Unset, 429s set the pace."
    )
    timeout: float = Field(default=120, gt=0, description="Seconds for one call.")
    asks: int = Field(default=8, ge=1, description="Invalid answers before an item is given up.")
    max_tokens: int = Field(
        default=2048, ge=1, description="Of a reply, thinking included. It grows after a cut-off."
    )
    max_tokens_field: Literal["max_tokens", "max_completion_tokens"] | None = Field(
        default=None, description="For `openai`. Unset, `max_tokens` unless the server is OpenAI's."
    )
    temperature: float | None = Field(
        default=None, ge=0, description="Unset, none is sent. `anthropic` never gets one."
    )
    structured: bool = Field(default=True, description="Use the provider's structured output.")
    flex: bool = Field(
        default=True, description="Backfill in the half-price tier, if there is one."
    )
    extra_body: dict[str, JsonValue] = Field(
        default={}, description="Merged into each request, such as a reasoning effort."
    )
    input_price: float | None = Field(default=None, ge=0, description="Of a million input tokens.")
    output_price: float | None = Field(
        default=None, ge=0, description="Of a million output tokens."
    )

    @field_validator("base_url")
    @classmethod
    def _is_a_plain_address(cls, url: str | None) -> str | None:
        if url is None:
            return None
        parts = urlsplit(url := url.strip())
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("must start with http:// or https:// and name a host")
        if "@" in parts.netloc or parts.query or parts.fragment:
            raise ValueError("may hold no password or query, as it is logged; use api_key")
        return re.sub(r"(/chat/completions)?/*$", "", url)

    @model_validator(mode="after")
    def _prices_come_as_a_pair(self) -> Self:
        if (self.input_price is None) != (self.output_price is None):
            raise ValueError("set both input_price and output_price, or neither")
        return self

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        if self.input_price is None or self.output_price is None:
            return None
        return (input_tokens * self.input_price + output_tokens * self.output_price) / 1e6


class LvlmSettings(Endpoint):
    spending_cap: float | None = Field(
        default=None, ge=0, description="On live work, for all workers of one store."
    )
    backfill_cap: float | None = Field(
        default=None, ge=0, description="On backfills. Unset, it is 0 if `spending_cap` is set."
    )
    fallback: Endpoint | None = Field(
        default=None, description="Takes refused pictures. It has the settings above, but no cap."
    )

    @property
    def endpoints(self) -> list[Endpoint]:
        """In the order that they are asked."""
        return [each for each in (self, self.fallback) if each and each.provider != "none"]

    @model_validator(mode="after")
    def _a_cap_has_prices(self) -> Self:
        capped = self.spending_cap is not None or self.backfill_cap is not None
        for endpoint in self.endpoints if capped else []:
            if endpoint.provider != "local" and endpoint.input_price is None:
                raise ValueError(
                    f"a spending cap needs input_price and output_price for {endpoint.provider}"
                )
        return self


def overlaid(below: dict[str, Any], above: dict[str, Any]) -> dict[str, Any]:
    """One source's settings for an endpoint, laid over those of another.

    A key, a model and prices were given for one provider, and a key for one address, so they do
    not carry over to another. Where `below` names no provider, they are for the one in `above`.
    """
    provider, address = below.get("provider", "none"), below.get("base_url")
    dropped = []
    if provider != "none" and above.get("provider", provider) != provider:
        dropped = ["api_key", "base_url", "model", "extra_body", "input_price", "output_price"]
    elif (provider != "none" or address) and above.get("base_url", address) != address:
        dropped = ["api_key"]
    merged = {name: value for name, value in below.items() if name not in dropped}
    for name, value in above.items():
        nested = isinstance(value, dict) and isinstance(merged.get(name), dict)
        merged[name] = overlaid(merged[name], value) if nested else value
    return merged
