import pytest

from reportgen.delivery.store import Store
from tests.delivery.smtp_server import smtp_server  # noqa: F401


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "out")
