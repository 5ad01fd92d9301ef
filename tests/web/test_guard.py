from base64 import b64encode

import pytest

from artjury.settings.web import WebSettings
from artjury.web.guard import check_exposure
from artjury_contracts.failures import Misconfigured


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "gallery.example"])
def test_any_address_but_loopback_needs_a_token(host):
    with pytest.raises(Misconfigured, match="ARTJURY_WEB__TOKEN"):
        check_exposure(WebSettings(host=host))
    check_exposure(WebSettings(host=host, token="secret"))


async def test_other_sites_can_neither_read_nor_post(site):
    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    for method, headers, expected in [
        ("GET", {"Host": f"localhost:{site.url.port}"}, 200),
        ("GET", {"Host": "[::1]:8000"}, 200),
        ("GET", {"Origin": str(site.url)}, 200),
        ("GET", link, 200),
        ("GET", {"Host": "rebound.example", "Sec-Fetch-Site": "same-origin"}, 403),
        ("GET", {"Host": "127.0.0.1.example"}, 403),
        ("GET", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"}, 403),
        ("POST", link, 403),
        ("POST", {"Sec-Fetch-Site": "same-site"}, 403),
        ("POST", {"Origin": "http://127.0.0.1:1"}, 403),
        ("POST", {"Origin": "null"}, 403),
    ]:
        async with site.client.request(method, "/api/evaluations", headers=headers) as response:
            assert response.status == expected, headers
            assert "frame-ancestors 'none'" in response.headers["Content-Security-Policy"]
            assert "Access-Control-Allow-Origin" not in response.headers


async def test_a_token_is_asked_of_everything_but_the_probes(open_site):
    right = ["Bearer secret", f"Basic {b64encode(b'anyone:secret').decode()}"]
    wrong = ["", "Bearer secre", "Bearer é", "Basic !", "secret"]
    async with open_site(web={"token": "secret"}) as site:
        for path in ["/", "/api/evaluations", "/api/export.csv", "/metrics"]:
            for offered in right + wrong:
                headers = {"Authorization": offered, "Host": "gallery.example"}
                status, _ = await site.call("GET", path, headers=headers)
                assert status == (200 if offered in right else 401), (path, offered)
        assert (await site.call("GET", "/healthz", headers={"Host": "192.0.2.1"}))[0] == 200
