import pytest

from remote.server import Server


@pytest.fixture
def far(tmp_path):
    return Server(tmp_path / "far")
