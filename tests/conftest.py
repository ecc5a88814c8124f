import os
import subprocess
import sys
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


@pytest.fixture(scope="session")
def cli():
    """Run the command in this process. The result has exit_code, stdout and stderr."""

    def run(*arguments, stdin=None):
        return CliRunner().invoke(main, list(map(str, arguments)), stdin, catch_exceptions=False)

    return run


@pytest.fixture(scope="session")
def dask_executor():
    """The executor of a Dask cluster of two processes, which listens on the loopback only."""
    from distributed import Client, LocalCluster

    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            worker_dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client.get_executor(pure=False)


@pytest.fixture
def capped(tmp_path):
    """Run Python code in a scratch folder, with `megabytes` of address space.

    The result has returncode, stdout and stderr.
    """
    pytest.importorskip("resource")

    def run(code, megabytes=1500):
        cap = f"import resource; resource.setrlimit(resource.RLIMIT_AS, ({megabytes} << 20,) * 2)"
        # Each thread reserves address space of its own, so the cap would depend on the cores.
        environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "1"}
        command = [sys.executable, "-c", f"{cap}\n{code}"]
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8"
        )

    return run
