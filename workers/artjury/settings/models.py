"""Which models run, and on what."""

from typing import Literal

from pydantic import Field, FilePath

from artjury.settings.section import SettingsSection


class ModelSettings(SettingsSection):
    device: str = Field(
        default="auto",
        pattern=r"^(auto|cpu|cuda(:[0-9]{1,2})?)$",
        description="`auto`, `cpu`, `cuda` or `cuda:N`.",
    )
    precision: Literal["auto", "fp32"] = Field(
        default="auto", description="`auto` is 8 or 16 bits where the hardware is faster so."
    )
    batch_size: int | None = Field(
        default=None, ge=1, description="Most pictures in one batch. Unset, it suits the device."
    )
    compile: bool | None = Field(
        default=None,
        description="Compile GPU kernels. Unset, a worker does and a short run does not.",
    )
    style_checkpoint: FilePath | None = Field(default=None, description="Unset, the shipped one.")
    aansps_checkpoint: FilePath | None = Field(default=None, description="Unset, the shipped one.")
