import pytest

import game
from support import need


@pytest.fixture(autouse=True)
def real_game():
    need(game.CLIENT and game.SERVER and game.XVFB, "Luanti's client and server, and Xvfb")
