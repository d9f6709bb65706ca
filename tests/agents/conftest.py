import pytest

from tests.agents.bluff import Bluff
from tests.own_modules import registered


@pytest.fixture
def bluff():
    with registered(Bluff):
        yield Bluff()
