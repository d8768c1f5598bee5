import pytest


@pytest.fixture
def export(task):
    """Exports entries. That must succeed, and write to no cloud."""

    def run(resources, **options):
        result = task("export", resources=resources, **options)
        assert result.writes == []
        return result

    return run


@pytest.fixture
def refusal(task):
    """The message of an export that must fail."""
    return lambda resources, **options: task.refused("export", resources=resources, **options)
