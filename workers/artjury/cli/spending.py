"""`artjury spending`."""

from typing import Annotated

from cyclopts import Parameter, validators

from artjury.cli.options import Flag

Amount = Annotated[float | None, Parameter(validator=validators.Number(gte=0, lt=1e15))]


async def spending(*, cap: Amount = None, backfill_cap: Amount = None, reset: Flag = False) -> None:
    """Show what hosted critiques have cost, or change a cap while the workers run.

    Parameters
    ----------
    cap
        The most that live work may spend in all. It takes the place of `lvlm.spending_cap`.
    backfill_cap
        The same for backfills, in place of `lvlm.backfill_cap`.
    reset
        Go back to the caps in the workers' settings.
    """
    from artjury.lvlm.hosted.spending import Spending
    from artjury.settings.load import load_settings
    from artjury.stages.resources import Resources

    settings = load_settings()
    given = {"live": cap, "backfill": backfill_cap}
    async with Resources(settings) as resources:
        shared = Spending(resources.store, settings.lvlm.spending_cap, settings.lvlm.backfill_cap)
        for lane, account in shared.accounts.items():
            if reset or given[lane] is not None:
                await account.set_cap(given[lane])
            ledger = await account.ledger()
            limit = account.cap(ledger)
            origin = "the settings" if ledger.cap is None else "this command"
            of = "with no cap" if limit is None else f"of a cap of {limit:g}, set by {origin}"
            print(f"{lane}: {ledger.spent:.4f} spent, {of}")
