import pytest

from tests.tables import TASKS, audit, table


@pytest.fixture(scope="session")
def clean():
    """The audits of one faultless table a task."""
    return {task: audit(table(task)) for task in TASKS}


@pytest.fixture(scope="session")
def tiny():
    return audit(table(rows=30))


@pytest.fixture(scope="session")
def only_numbers():
    return audit(table(rows=200).drop(columns=["region", "plan"]))
