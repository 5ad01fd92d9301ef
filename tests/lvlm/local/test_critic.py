"""The real local model behind the critic."""

from artjury_loadtest.standin.faults import Fault


async def test_the_local_model_takes_refusals_and_is_cached(rig):
    rig.script(then=Fault.REFUSAL)
    critic = await rig.critic(fallback={"provider": "local"})
    first, again = await rig.critique(critic), await rig.critique(critic)
    assert (first.provider, first.call.cached, first.call.clean) == ("local", False, None)
    assert (again.sub_scores, again.text, again.call.cached) == (first.sub_scores, first.text, True)
    assert "was measured from the picture" in first.text
