"""How workers reach Kafka, and how patient they are."""

from typing import Literal, Self

from pydantic import Field, FilePath, SecretStr, model_validator

from artjury.settings.section import SettingsSection


class KafkaSettings(SettingsSection):
    bootstrap: str | None = Field(default=None, description="`host:port`, comma-separated.")
    prefix: str = Field(
        default="artjury", pattern=r"^[A-Za-z0-9._-]+$", description="Of topics and groups."
    )
    partitions: int = Field(default=12, ge=1, description="Of each topic that is created.")
    replicas: int | None = Field(default=None, ge=1, description="Unset, up to 3 brokers.")
    retention_days: int = Field(default=30, ge=1, description="The longest outage that is safe.")
    session_timeout: float = Field(default=15, ge=6, description="Seconds to notice a crash.")
    max_poll_interval: float = Field(default=300, gt=0, description="Seconds between polls.")
    max_request_bytes: int = Field(
        default=2 * 2**20, ge=2**19, description="The largest request. For Event Hubs, 1000000."
    )
    max_idle: float = Field(
        default=180, gt=0, description="Seconds for which an unused connection is kept."
    )
    security_protocol: Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"] = Field(
        default="PLAINTEXT", description="As in Kafka's own clients."
    )
    sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = Field(
        default="PLAIN", description="For the SASL protocols."
    )
    username: str | None = Field(default=None, description="For the SASL protocols.")
    password: SecretStr | None = Field(default=None, description="For the SASL protocols.")
    ca_file: FilePath | None = Field(default=None, description="Unset, the system's authorities.")
    cert_file: FilePath | None = Field(default=None, description="A client certificate, in PEM.")
    key_file: FilePath | None = Field(default=None, description="Its key, if in another file.")

    @model_validator(mode="after")
    def _credentials_match_the_protocol(self) -> Self:
        if self.security_protocol.startswith("SASL") != bool(self.username and self.password):
            raise ValueError("a username and password go with a SASL security_protocol")
        if (self.ca_file or self.cert_file) and not self.security_protocol.endswith("SSL"):
            raise ValueError("certificates go with the security_protocol SSL or SASL_SSL")
        return self


class WorkerSettings(SettingsSection):
    tries: int = Field(default=8, ge=1, description="Failed tries before an item is given up.")
    backoff: float = Field(default=0.25, gt=0, description="Seconds before the first retry.")
    max_backoff: float = Field(default=15, gt=0, description="Seconds between retries or probes.")
    grace: float | None = Field(
        default=None,
        ge=0,
        description="Seconds to finish work after SIGTERM. Unset, 25, or for a hosted critique "
        "15 more than a call may take.",
    )
    host: str = Field(default="127.0.0.1", description="Where metrics and health are served.")
    port: int | None = Field(
        default=None, ge=0, le=65535, description="Unset, the first free one from 9464."
    )
