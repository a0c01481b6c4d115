import pytest


@pytest.fixture
def without_benchmarks(monkeypatch):
    """They are most of a small audit's time."""
    monkeypatch.setattr("reportgen.pipeline.start_benchmarks", lambda *_: {})
