"""The real local model behind the critic."""

import asyncio

from artjury.runtime.metrics import REGISTRY
from artjury_loadtest.standin.faults import Fault


def batches():
    return REGISTRY.get_sample_value("artjury_batch_size_count", {"stage": "critique"}) or 0


async def test_the_local_model_takes_refusals_in_batches_and_is_cached(rig):
    rig.script(then=Fault.REFUSAL)
    critic = await rig.critic(fallback={"provider": "local"})
    before = batches()
    first = await asyncio.gather(*(rig.critique(critic, number) for number in range(3)))
    ran = batches() - before
    again = await rig.critique(critic)
    assert 1 <= ran < 3 and batches() - before == ran
    assert (again.provider, again.call.cached, again.call.clean) == ("local", True, None)
    assert (again.sub_scores, again.text) == (first[0].sub_scores, first[0].text)
    await critic.probe()
