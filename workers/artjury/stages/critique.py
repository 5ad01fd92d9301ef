"""Stage 4, the AEKI half: four sub-scores and a critique from the LVLM."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from artjury.aeki.compiler import Compiler
from artjury.aeki.confidence import guessed
from artjury.lvlm.critic import Critic, open_critic
from artjury.lvlm.hosted.wire import Refused
from artjury.lvlm.local.critic import Observed
from artjury.runtime.stage import Outputs, Stage
from artjury.stages.resources import Resources
from artjury_contracts.evaluation import Error
from artjury_contracts.failures import describe
from artjury_contracts.messages import Critique, Critiqued, Failed, Prompted


@asynccontextmanager
async def start(resources: Resources) -> AsyncIterator[Stage[Prompted]]:
    settings = resources.settings
    if settings.lvlm.provider == "none":
        yield Stage(_skip, slots=64)
        return
    async with open_critic(settings.lvlm, settings.models, resources.store) as critic:
        yield stage(resources, critic)


def stage(resources: Resources, critic: Critic) -> Stage[Prompted]:
    settings = resources.settings.aeki
    # Reading the weight table costs 24 MB, and only the LVLM's anchor needs it here.
    compiler = Compiler(settings) if settings.anchor == "lvlm" else None

    async def anchored_by_lvlm(message: Prompted, jpeg: bytes, compiler: Compiler) -> Prompted:
        guess, model = await critic.anchor(jpeg)
        style = guessed([guess] if guess else [], settings.gamma, "lvlm", model)
        instruction = compiler.compile(style, message.readership)
        return message.model_copy(update={"style": style, "instruction": instruction})

    async def handle(message: Prompted) -> Outputs:
        if message.keep_critique:
            return await _skip(message)
        jpeg = await resources.images.rendition(message.image.sha256)
        try:
            if compiler and message.style.chosen_by != "upload":
                message = await anchored_by_lvlm(message, jpeg, compiler)
            observed = Observed(message.evidence, message.embedding, message.readership.audience)
            return [_half(message, await critic.critique(jpeg, message.instruction, observed))]
        except Refused as refusal:
            # An outcome, not a fault: asking again would be refused again.
            error = Error(stage="critique", kind="refused", cause=describe(refusal))
            return [Failed(id=message.id, sending=message.sending, error=error)]

    async def probe() -> None:
        await resources.images.check_shared()
        await critic.probe()

    # The spare slots keep the calls going while other messages back off or are published. More
    # would not drain in the grace period, and a call that is cut short is paid for twice.
    return Stage(handle, slots=2 * resources.settings.lvlm.concurrency, probe=probe)


async def _skip(message: Prompted) -> Outputs:
    return [_half(message, None)]


def _half(message: Prompted, critique: Critique | None) -> Critiqued:
    return Critiqued(
        id=message.id,
        sending=message.sending,
        image=message.image,
        style=message.style,
        instruction=message.instruction,
        critique=critique,
    )
