"""The files that are made from the code. `make schemas` writes them, and a test checks them."""

import json
from pathlib import Path

from prometheus_client.metrics import MetricWrapperBase

from artjury.runtime import metrics
from artjury.runtime.codec import PAYLOADS
from artjury.runtime.transport import DEAD_LETTER_READER
from artjury.settings.load import Settings
from artjury.settings.section import SettingsSection
from artjury.stages.pipeline import STAGES
from artjury_contracts.topics import Topic

ROOT = Path(__file__).parent.parent
MARK = "<!-- What follows is written by `make schemas`. -->\n"
DIALECT = {"$schema": "https://json-schema.org/draft/2020-12/schema"}


def asyncapi():
    channels = {
        topic: {
            "address": f"{{prefix}}.{topic}",
            "parameters": {"prefix": {"default": "artjury"}},
            "messages": {
                topic: {
                    "payload": {"$ref": f"./{topic}.schema.json"},
                    "bindings": {"kafka": {"key": {"type": "string", "description": "The id."}}},
                }
            },
        }
        for topic in Topic
    }
    channels |= {
        f"{topic}.backfill": channels[topic] | {"address": f"{{prefix}}.{topic}.backfill"}
        for topic in Topic
        if topic.has_lanes and topic is not Topic.UPLOADS
    }
    reads = {name: topic for name, (topic, _) in STAGES.items()}
    reads[f"{DEAD_LETTER_READER}-replay"] = Topic.DEAD_LETTERS
    operations = {name: ("receive", topic) for name, topic in reads.items()}
    operations |= {f"publish-{t}": ("send", t) for t in Topic if t is not Topic.UPLOADS}
    return {
        "asyncapi": "3.0.0",
        "info": {"title": "artjury", "version": "1"},
        "defaultContentType": "application/json",
        "channels": channels,
        "operations": {
            name: {"action": action, "channel": {"$ref": f"#/channels/{topic}"}}
            for name, (action, topic) in operations.items()
        },
    }


def setting_rows(model, prefix="ARTJURY_"):
    for name, field in model.model_fields.items():
        if isinstance(field.default, SettingsSection):
            yield from setting_rows(type(field.default), f"{prefix}{name.upper()}__")
        else:
            shown = not field.default_factory and field.default not in (None, (), {})
            default = f"`{json.dumps(field.default).strip(chr(34))}`" if shown else ""
            yield f"`{prefix}{name.upper()}`", default, field.description


def metric_rows():
    for metric in vars(metrics).values():
        if isinstance(metric, MetricWrapperBase):
            [family] = metric.describe()
            name = family.name + "_total" * (family.type == "counter")
            yield f"`{name}`", family.type, ", ".join(metric._labelnames), family.documentation


def page_ending_in(name, header, rows):
    prose = (ROOT / name).read_text().partition(MARK)[0]
    lines = [header, ["---"] * len(header), *rows]
    return prose + MARK + "\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def files():
    schemas = {f"{t}.schema.json": DIALECT | PAYLOADS[t].json_schema() for t in Topic}
    schemas["asyncapi.json"] = asyncapi()
    tables = {
        "docs/settings.md": (["Variable", "Default", "Meaning"], setting_rows(Settings)),
        "docs/metrics.md": (["Metric", "Type", "Labels", "Meaning"], metric_rows()),
    }
    return {
        **{f"contracts/schemas/{n}": json.dumps(s, indent=2) + "\n" for n, s in schemas.items()},
        **{name: page_ending_in(name, *table) for name, table in tables.items()},
    }


if __name__ == "__main__":
    for name, text in files().items():
        (ROOT / name).write_text(text)
