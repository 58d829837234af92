import pytest

from verifier.exercises import generate_exercises


@pytest.fixture(scope="session")
def every_level():
    """One exercise of each built-in kind at each level."""
    return generate_exercises(count=30, seed=1)


@pytest.fixture
def written(tmp_path):
    """The exercises that a file of this text gives."""

    def generate(text, name="mine.md", count=1, **options):
        path = tmp_path / name
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return generate_exercises(path, count=count, **options)

    return generate
