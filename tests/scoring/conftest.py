import pytest
from fits import analysis
from motor import RATED, policies


@pytest.fixture(scope="session")
def rows():
    return policies()


@pytest.fixture(scope="session")
def rated(rows):
    """A frequency with factors, a curve, a category and a pair."""
    return analysis(rows, **RATED, interactions=["Use:Age"])
