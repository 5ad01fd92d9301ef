"""What every section of the settings has in common."""

from pydantic import BaseModel, ConfigDict


class SettingsSection(BaseModel):
    """A misspelt setting is an error, not a default."""

    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)
