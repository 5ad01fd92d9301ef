"""What `--dry-run` prints."""

from collections.abc import Sequence

from artjury.service.estimate import estimate
from artjury.stages.resources import Resources
from artjury_contracts.upload import Upload


async def print_estimate(resources: Resources, uploads: Sequence[Upload]) -> None:
    provider = resources.settings.lvlm.provider
    if provider in ("local", "none"):
        print(f"Works: {len(uploads):,}\nCalls: 0, with the provider `{provider}`\nCost: 0")
        return
    found = await estimate(resources, uploads)
    basis = f"the mean of {found.measured_on} earlier calls" if found.measured_on else "a guess"
    tier = ", in the half-price flex tier" if found.flex else ""
    cost = (
        "unknown; set lvlm.input_price and lvlm.output_price"
        if found.cost is None
        else f"{found.cost:,.4f}{tier}"
    )
    print(f"Works: {found.works:,} ({found.cached:,} cached, {found.unreadable:,} unreadable)")
    print(f"Calls: {found.calls:,} to {provider}, if each is answered at the first try")
    print(f"Tokens: {found.input_tokens:,} in and {found.output_tokens:,} out, by {basis}")
    print(f"Cost: {cost}")
    if found.cached:
        print("A cached work needs a call after all if a newer checkpoint changes its style.")
