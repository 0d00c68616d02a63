"""The option that mends a refused request, by what the refusal speaks of."""

import re
from collections.abc import Mapping
from typing import Any


def advice_for(refusal: str, request: Mapping[str, Any]) -> str:
    """Empty if there is none. `request` is the body that was sent, as far as it is known."""

    def says(pattern: str) -> bool:
        return bool(re.search(pattern, refusal, re.IGNORECASE))

    if not says(r"^HTTP (400|404|405|422|501)"):
        return ""
    if "input" in request:
        if says(r"/responses|responses api|^HTTP 405|^HTTP 404(?!.*model)"):
            return "if this server or model has no Responses API, pass --api chat"
    elif says(r"/responses|responses (api|endpoint)|not a chat model"):
        return "pass --api responses"
    if says("stream_options|include_usage") and "stream_options" in request:
        return "pass --param stream_options=null"
    if says(r"\bstream"):
        return "leave out --stream" if request.get("stream") else "pass --stream"
    if says("tool.choice") and request.get("tool_choice") != "auto":
        return "pass --param tool_choice=auto"
    if says("tool.choice"):
        return "pass --param tool_choice=null, or --output json"
    if says(r"response.format|json_schema|text\.format"):
        return """pass --param 'response_format={"type":"json_object"}', or --output tool"""
    return ""
