import pytest

from tests.reading.test_engines import need


@pytest.fixture
def dask():
    return need("dask.dataframe")
