"""A table gives the same works in the gallery as on the command line."""

from aiohttp import web
from aiohttp.test_utils import TestServer


async def test_each_row_is_a_work_even_if_another_names_its_picture(open_site):
    async with open_site(intake={"hosts": ["127.0.0.1"]}) as site:

        async def picture(request):
            return web.Response(body=site.picture("red"))

        (app := web.Application()).router.add_get("/a.png", picture)
        async with TestServer(app, host="127.0.0.1") as host:
            link = host.make_url("/a.png")
            table = f"""Title,Upload your work,Style
                A,one.png,Action_painting
                B,one.png,Rococo
                C,"one.png, {link}",Cubism
                D,{link},""".encode()
            await site.drop("open", "one.png", site.picture())
            for _ in range(2):
                status, applied = await site.drop("open", "entries.csv", table, route="catalogue")
                assert status == 200, applied
                works = await site.settled()
                assert [work["metadata"]["title"] for work in works] == [*"ABCCD"]
    assert all(work["aansps"] for work in works)
    assert works[0]["style"]["label"] == "abstract_expressionism"
    assert works[1]["metadata"]["style"] == "Rococo"
    assert works[2]["style"]["label"] == works[3]["style"]["label"] == "cubism"
