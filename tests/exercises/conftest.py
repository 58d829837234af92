import pytest

from tests.exercises.browsers import BROWSERS, started
from verifier.exercises import generate_exercises
from verifier.exercises.recipes import BUILT_IN


@pytest.fixture(scope="session")
def every_level():
    """One exercise of each built-in kind at each level."""
    return generate_exercises(count=3 * len(BUILT_IN), seed=1)


@pytest.fixture(scope="module", params=BROWSERS)
def browser(request, tmp_path_factory):
    with started(request.param, tmp_path_factory.mktemp("browser")) as driver:
        yield driver


@pytest.fixture
def written(tmp_path):
    """The exercises that a file of this text gives."""

    def generate(text, name="mine.md", count=1, **options):
        path = tmp_path / name
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return generate_exercises(path, count=count, **options)

    return generate
