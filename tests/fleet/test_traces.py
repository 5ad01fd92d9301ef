import asyncio
import sys
from contextlib import asynccontextmanager
from unittest.mock import patch

from aiohttp import web
from aiohttp.test_utils import TestServer
from aiokafka import AIOKafkaProducer
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from artjury.service.service import open_service
from artjury.settings.load import Settings
from artjury.stages.pipeline import STAGES
from artjury_contracts.upload import Upload
from artjury_loadtest import fake_models
from artjury_loadtest.fleet import eventually

TRACE_ID, PRODUCER = "0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"
PARENT = f"00-{TRACE_ID}-{PRODUCER}-01"
STEPS = {
    ("intake", "style"),
    ("intake", "aggregate"),
    ("style", "prompt"),
    ("style", "score"),
    ("prompt", "critique"),
    ("critique", "aggregate"),
    ("score", "aggregate"),
}


@asynccontextmanager
async def collector():
    async def collect(request):
        for resource in ExportTraceServiceRequest.FromString(await request.read()).resource_spans:
            spans.extend(span for scope in resource.scope_spans for span in scope.spans)
        return web.Response()

    spans, app = [], web.Application()
    app.router.add_post("/v1/traces", collect)
    async with TestServer(app, host="127.0.0.1") as server:
        yield f"http://127.0.0.1:{server.port}", spans


def steps(spans, id):
    """The traces of this upload, and each span's parent and name."""
    ours = [span for span in spans if id in {each.value.string_value for each in span.attributes}]
    names = {span.span_id.hex(): span.name for span in ours} | {PRODUCER: "producer", "": None}
    traces = {span.trace_id.hex() for span in ours}
    return traces, {(names[span.parent_span_id.hex()], span.name) for span in ours}


async def test_one_trace_continues_the_producers_through_every_stage(fleet, gallery):
    kafka, value = fleet.settings.kafka, b'{"id": "a", "image": "a.png", "lane": "backfill"}'
    gallery.draw("a.png")
    async with collector() as (url, spans):
        await (worker := fleet.start("all", OTEL_EXPORTER_OTLP_ENDPOINT=url)).ready()
        async with AIOKafkaProducer(bootstrap_servers=kafka.bootstrap) as producer:
            headers = [("traceparent", PARENT.encode())]
            await producer.send_and_wait(f"{kafka.prefix}.uploads", value, b"a", headers=headers)
        await gallery.finished("a")
        assert await worker.metric("artjury_messages_total", lane="live") == 0
        await worker.stop()
    assert steps(spans, "a") == ({TRACE_ID}, STEPS | {("producer", "intake")})


async def test_an_upload_with_no_trace_begins_one(root, monkeypatch):
    async def finished():
        found = await service.store.evaluations(["a"])
        return found and found["a"].status == "complete"

    async with collector() as (url, spans):
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", url)
        with patch.dict(STAGES, fake_models.stages()):
            async with open_service(Settings()) as service:
                await service.submit([Upload(id="a", image="0.png")])
                await eventually(finished)
    traces, made = steps(spans, "a")
    assert (len(traces), made) == (1, STEPS | {(None, "intake")})


async def test_with_no_collector_nothing_of_it_is_imported(root):
    program = """
import sys
from artjury.cli.main import app
from artjury_loadtest import fake_models
fake_models.STAGES.update(fake_models.stages())
assert app(["evaluate", sys.argv[1]], result_action="return_value") == 0
assert "opentelemetry" not in sys.modules
"""
    process = await asyncio.create_subprocess_exec(sys.executable, "-c", program, root)
    assert await process.wait() == 0
