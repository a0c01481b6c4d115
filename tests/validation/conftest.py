import pytest


@pytest.fixture
def without_benchmarks(monkeypatch):
    """They are most of a small audit's time."""
    monkeypatch.setattr("reportgen.analyses.validation.benchmark.start_benchmarks", lambda *_: {})
