"""Stage 3: look up the style's weights and compile the instruction."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from artjury.aeki.compiler import Compiler
from artjury.runtime.stage import Outputs, Stage
from artjury.stages.resources import Resources
from artjury_contracts.messages import Prompted, Styled


@asynccontextmanager
async def start(resources: Resources) -> AsyncIterator[Stage[Styled]]:
    compiler = Compiler(resources.settings.aeki)

    async def handle(message: Styled) -> Outputs:
        return [
            Prompted(
                id=message.id,
                sending=message.sending,
                image=message.image,
                style=message.style,
                instruction=compiler.compile(message.style, message.readership),
                readership=message.readership,
                embedding=message.embedding,
                evidence=message.evidence,
                keep_critique=message.keep_critique,
            )
        ]

    yield Stage(handle, slots=64)
