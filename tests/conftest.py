import os
from pathlib import Path

import pytest
from hypothesis import settings

from recmetrics_spark.session import start_sail, start_spark
from recmetrics_spark.session.sail import CONNECT_MODE

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Spark starts by a fork, which gRPC's handlers abort now and then while Sail's channel is open.
os.environ["GRPC_ENABLE_FORK_SUPPORT"] = "0"

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(scope="session")
def shared_spark():
    os.environ.pop(CONNECT_MODE, None)
    with start_spark() as session:
        yield session


@pytest.fixture(scope="session")
def shared_sail():
    with start_sail() as session:
        os.environ.pop(CONNECT_MODE)
        yield session


@pytest.fixture
def spark(shared_spark):
    return shared_spark


@pytest.fixture
def sail(shared_sail, monkeypatch):
    monkeypatch.setenv(CONNECT_MODE, "1")
    return shared_sail


@pytest.fixture(params=["sail", "spark"])
def engine(request):
    """Each engine in turn. Sail is far quicker, so use `sail` where the engine is not the point."""
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def real_data():
    if not (SHARED / "data").is_dir():
        pytest.skip("the real data sets are not beside this checkout")
    return SHARED / "data"
