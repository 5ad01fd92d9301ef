"""`artjury` with the models that cost nothing: `python -m artjury_loadtest.fake_command ...`."""

from artjury.cli.main import main
from artjury.stages.pipeline import STAGES
from artjury_loadtest.fake_models import stages

if __name__ == "__main__":
    STAGES.update(stages())
    main()
