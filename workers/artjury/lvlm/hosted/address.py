"""Where an endpoint's calls go, and which key may go with them."""

import os
import re
from urllib.parse import urlsplit

from artjury.lvlm.hosted.providers import PROVIDERS
from artjury.settings.lvlm import Endpoint
from artjury_contracts.failures import Misconfigured

# Services that speak OpenAI's format under a path of their own, by the end of their host's name.
_PATHS = {".azure.com": "/openai/v1", "openrouter.ai": "/api/v1"}


def with_defaults(endpoint: Endpoint) -> Endpoint:
    """With the provider's model and address where it names none. A bare host gets its path."""
    provider = PROVIDERS[endpoint.provider]
    url = endpoint.base_url or provider.base_url
    if not (parts := urlsplit(url)).path:
        known = (path for host, path in _PATHS.items() if str(parts.hostname).endswith(host))
        url += next(known, urlsplit(provider.base_url).path)
    return endpoint.model_copy(update={"model": endpoint.model or provider.model, "base_url": url})


def is_providers_own(endpoint: Endpoint) -> bool:
    provider = PROVIDERS[endpoint.provider]
    parts = urlsplit(endpoint.base_url or provider.base_url)
    return parts.scheme == "https" and bool(re.fullmatch(provider.hosts, parts.hostname or ""))


def key_for(endpoint: Endpoint) -> str:
    """A provider's usual variable was set for that provider, so it goes to no other address."""
    variables = PROVIDERS[endpoint.provider].key_variables if is_providers_own(endpoint) else ()
    usual = next(filter(None, map(os.environ.get, variables)), "")
    key = (endpoint.api_key.get_secret_value() if endpoint.api_key else usual).strip()
    if variables and not key:
        names = " or ".join([*variables, "ARTJURY_LVLM__API_KEY"])
        raise Misconfigured(f"{endpoint.provider} needs an API key. Set {names}.")
    if not (key.isascii() and key.isprintable()):
        raise Misconfigured(f"The key for {endpoint.provider} has a character that no key has.")
    return key
