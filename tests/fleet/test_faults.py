import pytest

from artjury_contracts.failures import Misconfigured
from artjury_loadtest.faultrun import faultrun
from tests.needs import missing


@pytest.mark.timeout(420)
async def test_kills_restarts_and_outages_lose_nothing(capsys):
    try:
        status = await faultrun(uploads=300, outage=4)
    except Misconfigured as error:
        missing(str(error))
    assert status == 0, capsys.readouterr().out
