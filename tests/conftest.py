import os

import pytest
from hypothesis import settings

# Test workers share the cores, and threads would only contend for them.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(variable, "1")

settings.register_profile("repeatable", derandomize=True, deadline=None)
settings.load_profile("repeatable")


@pytest.fixture(autouse=True, scope="session")
def _own_cache(tmp_path_factory):
    os.environ["SULEARN_CACHE"] = str(tmp_path_factory.mktemp("cache"))
