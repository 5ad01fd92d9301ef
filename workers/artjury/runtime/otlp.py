"""Sends spans to a collector. The library reads the standard `OTEL_` variables itself."""

from opentelemetry.context import Context
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import OTELResourceDetector, Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.trace import Span, SpanKind, set_span_in_context
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from artjury.runtime.transport import Trace

_W3C = TraceContextTextMapPropagator()


class Exporter:
    def __init__(self) -> None:
        ours = Resource.create({"service.name": "artjury"})
        self._provider = TracerProvider(resource=ours.merge(OTELResourceDetector().detect()))
        self._provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
        self._tracer = self._provider.get_tracer("artjury")

    def start(self, name: str, parent: Trace | None) -> tuple[Span, Trace]:
        """The span, and the context for what follows from it."""
        span = self._tracer.start_span(
            name, _W3C.extract(parent or {}, Context()), SpanKind.CONSUMER
        )
        trace: Trace = {}
        _W3C.inject(trace, set_span_in_context(span))
        return span, trace

    def close(self) -> None:
        self._provider.shutdown()
