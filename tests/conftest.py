import os
import threading

import pytest
from hypothesis import HealthCheck, settings

from tests.server import ChatServer

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_real_endpoint(monkeypatch):
    """Whatever the shell holds, a test has no key and its default endpoint is loopback."""
    for name in [name for name in os.environ if name.startswith("OPENAI_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9/v1")


@pytest.fixture
def chat_server():
    server = ChatServer()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.closing.set()
    server.shutdown()
    server.server_close()


@pytest.fixture
def real_model_url():
    """The base URL of a real server of the model `tiny`, as .ci/serve-model starts it."""
    url = os.environ.get("SOUNDPLAN_TEST_MODEL_URL")
    if not url:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("SOUNDPLAN_TEST_MODEL_URL is unset")
    assert url.startswith("http://127.0.0.1:"), "tests reach only loopback"
    return url
