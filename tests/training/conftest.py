import pytest

from artjury.settings.models import ModelSettings
from artjury.training.features import Extractor


@pytest.fixture(scope="session")
def extractor(tmp_path_factory):
    """The real models, loaded once, and one cache for all the tests."""
    return Extractor(ModelSettings(), tmp_path_factory.mktemp("features"))
