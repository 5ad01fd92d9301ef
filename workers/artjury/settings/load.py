"""All settings. They come from flags, then the environment, then `artjury.toml`."""

import os
import tomllib
from functools import reduce
from pathlib import Path
from typing import Any, Literal

from platformdirs import user_data_path
from pydantic import Field, ValidationError
from pydantic_settings import (
    BaseSettings,
    InitSettingsSource,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    SettingsError,
)

from artjury.settings.aeki import AekiSettings
from artjury.settings.lvlm import LvlmSettings, overlaid
from artjury.settings.models import ModelSettings
from artjury.settings.runtime import KafkaSettings, WorkerSettings
from artjury.settings.section import SettingsSection
from artjury.settings.storage import IntakeSettings, MongoSettings
from artjury.settings.web import WebSettings
from artjury_contracts.failures import Misconfigured, describe

FILE = Path("artjury.toml")


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="ARTJURY_",
        env_nested_delimiter="__",
        env_ignore_empty=True,
        frozen=True,
        hide_input_in_errors=True,
    )

    data_dir: Path = Field(
        default_factory=lambda: user_data_path("artjury"),
        description="Holds the SQLite files and, unless `images` is set, the pictures.",
    )
    images: str | None = Field(
        default=None, description="A folder or `s3://bucket/prefix` that all workers share."
    )
    log_format: Literal["auto", "json", "text"] = Field(
        default="auto", description="`auto` is text on a terminal and JSON elsewhere."
    )
    aeki: AekiSettings = AekiSettings()
    intake: IntakeSettings = IntakeSettings()
    kafka: KafkaSettings = KafkaSettings()
    lvlm: LvlmSettings = LvlmSettings()
    models: ModelSettings = ModelSettings()
    mongo: MongoSettings = MongoSettings()
    web: WebSettings = WebSettings()
    worker: WorkerSettings = WorkerSettings()

    def without_servers(self) -> "Settings":
        """For a run on this machine alone, even where a fleet is configured."""
        return self.model_copy(
            update={
                "kafka": self.kafka.model_copy(update={"bootstrap": None}),
                "mongo": self.mongo.model_copy(update={"uri": None}),
                "images": self.images if not self.kafka.bootstrap else None,
            }
        )

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        saved = tomllib.loads(FILE.read_text("utf-8-sig")) if FILE.exists() else {}
        merged = reduce(overlaid, [saved, env_settings(), init_settings()])
        return (InitSettingsSource(settings_cls, merged),)


def load_settings(**flags: dict[str, Any]) -> Settings:
    """Flags are given by section, as in `lvlm={"provider": "none"}`. None means not given."""
    given: dict[str, Any] = {
        section: {name: value for name, value in values.items() if value is not None}
        for section, values in flags.items()
    }
    _check_separators()
    try:
        return Settings(**given)
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise Misconfigured(f"{FILE} is not valid TOML in UTF-8: {error}") from None
    except (ValidationError, SettingsError) as error:
        raise Misconfigured(f"Invalid settings: {describe(error)}") from None


def _check_separators() -> None:
    """One underscore for two would otherwise be ignored, and leave the default in force."""
    for section, field in Settings.model_fields.items():
        for name in (
            type(field.default).model_fields if isinstance(field.default, SettingsSection) else ()
        ):
            right = f"ARTJURY_{section}__{name}".upper()
            wrong = right.replace("__", "_")
            # Kubernetes sets variables such as ARTJURY_WEB_PORT for its services.
            if wrong in os.environ and name != "port":
                raise Misconfigured(f"{wrong} is not a setting. Did you mean {right}?")
