"""Where evaluations are kept, and where an upload's picture may come from."""

from typing import Annotated

from pydantic import BeforeValidator, DirectoryPath, Field, SecretStr
from pydantic_settings import NoDecode

from artjury.settings.section import SettingsSection
from artjury_contracts.failures import BadItem


def _split(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


Names = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split)]


class MongoSettings(SettingsSection):
    uri: SecretStr | None = Field(default=None, description="Unset, SQLite is used.")
    database: str = Field(default="artjury", description="Its name.")
    timeout: float = Field(default=10, gt=0, description="Seconds for one operation.")


class IntakeSettings(SettingsSection):
    root: DirectoryPath | None = Field(
        default=None, description="The only folder that an upload may name."
    )
    buckets: Names = Field(default=(), description="The S3 buckets that an upload may name.")
    hosts: Names = Field(default=(), description="Hosts that may have a private address.")
    max_bytes: int = Field(default=500 * 2**20, gt=0, description="The largest file.")
    timeout: float = Field(default=120, gt=0, description="Seconds for one download.")

    def check_size(self, size: int) -> None:
        if size > self.max_bytes:
            raise BadItem(f"the file is larger than the limit of {self.max_bytes:,} bytes")
