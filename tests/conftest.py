import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture
def command(capsys):
    """Runs the gemflash command; gives its status, output and errors."""
    from gemflash.cli import main

    def run(*words):
        status = main([str(word) for word in words])
        return (status, *capsys.readouterr())

    return run
