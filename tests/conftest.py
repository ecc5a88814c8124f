import os
import tempfile
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from lepage.cli.main import main

# No deadline: the first example pays for compiling.
settings.register_profile(
    "lepage", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("lepage")


def pytest_configure(config):
    """Keep tests and doctests out of the user's cache."""
    folder = tempfile.TemporaryDirectory(prefix="lepage-cache-")
    os.environ["LEPAGE_CACHE"] = folder.name
    config.add_cleanup(folder.cleanup)


@pytest.fixture(scope="session")
def data():
    """The folder of real data."""
    folder = os.environ.get("LEPAGE_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs real data: set LEPAGE_DATA (see docs/data.md)")
    return Path(folder).resolve()


@pytest.fixture
def cli():
    """Run the command in this process. The result has exit_code, stdout and stderr."""

    def run(*arguments, stdin=None):
        return CliRunner().invoke(main, list(map(str, arguments)), stdin, catch_exceptions=False)

    return run
