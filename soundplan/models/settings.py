"""The settings of an endpoint as results record them, with no credential."""

from typing import Any

from soundplan.models.credentials import address, public_params
from soundplan.models.endpoint import Endpoint, url_of


def public_settings(endpoint: Endpoint) -> dict[str, Any]:
    url = url_of(endpoint)
    return {
        "base_url": url and address(url),
        "temperature": endpoint.temperature,
        "max_tokens": endpoint.max_tokens,
        "timeout": endpoint.timeout,
        "params": public_params(endpoint.params),
    }
