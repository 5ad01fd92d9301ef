"""The choices that the AEKI paper leaves open."""

from typing import Literal, Self

from pydantic import Field, FilePath, model_validator

from artjury.settings.section import SettingsSection


class AekiSettings(SettingsSection):
    anchor: Literal["model", "lvlm"] = Field(default="model", description="Who names the style.")
    gamma: float = Field(default=0.5, ge=0, le=1, description="Below it, a style is uncertain.")
    theta_high: float = Field(default=0.25, ge=0, le=1, description="Above it, emphasise.")
    theta_low: float = Field(default=0.15, ge=0, le=1, description="Below it, suppress.")
    matrix: FilePath | None = Field(default=None, description="A weight table. Unset, Table 1.")

    @model_validator(mode="after")
    def _no_weight_gets_both_directives(self) -> Self:
        if self.theta_low > self.theta_high:
            raise ValueError("theta_low must not be above theta_high")
        return self
