"""Which models run, and on what."""

from pydantic import Field, FilePath

from artjury.section import Section


class ModelSettings(Section):
    device: str = Field(default="auto", description="`auto`, `cpu`, `cuda` or `cuda:N`.")
    batch_size: int = Field(default=8, ge=1, description="Most pictures in one batch.")
    compile: bool | None = Field(
        default=None, description="Unset, a worker compiles the models and a short run does not."
    )
    style_checkpoint: FilePath | None = Field(default=None, description="Unset, the shipped one.")
    aansps_checkpoint: FilePath | None = Field(default=None, description="Unset, the shipped one.")
