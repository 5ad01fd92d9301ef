"""`artjury worker`."""

from artjury_contracts.failures import Misconfigured


def worker(stage: str, /, *more: str, port: int | None = None) -> None:
    """Run stages on Kafka and MongoDB until stopped. SIGTERM drains them first.

    Parameters
    ----------
    stage
        intake, style, prompt, critique, score, aggregate, or all.
    more
        More stages for the same process.
    port
        For /metrics, /healthz and /readyz. Unset, the first free one from 9464.
    """
    from artjury.runtime.worker import run_worker
    from artjury.settings.load import load_settings
    from artjury.stages.pipeline import STAGES, specs
    from artjury.stages.resources import Resources

    names = dict.fromkeys([stage, *more])
    if unknown := names.keys() - {*STAGES, "all"}:
        raise Misconfigured(f"No stage is called {min(unknown)}. Choose from {', '.join(STAGES)}.")
    settings = load_settings(worker={"port": port})
    if settings.models.compile is None:
        models = settings.models.model_copy(update={"compile": True})
        settings = settings.model_copy(update={"models": models})
    chosen = specs(Resources(settings), STAGES if "all" in names else names)
    run_worker(chosen, settings.kafka, settings.worker, settings.log_format)
