"""Where the web app listens, and who may use it."""

from pydantic import Field, SecretStr

from artjury.settings.section import SettingsSection


class WebSettings(SettingsSection):
    host: str = Field(default="127.0.0.1", description="Any address but loopback needs a token.")
    port: int = Field(default=8000, ge=0, le=65535, description="The port.")
    token: SecretStr | None = Field(default=None, description="Required of every request if set.")
