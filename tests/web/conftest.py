import pytest
from support.serving import serving


@pytest.fixture(scope="session")
def server(model):
    with serving(model) as client:
        yield client
