import pytest
from nvme.driver import Host


@pytest.fixture
def host():
    """An enabled controller with one I/O queue pair."""
    return Host().start()
