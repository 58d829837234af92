import logging
import sys

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def default_digit_limit():
    """A command run in this process lifts Python's limit, which library tests rely on."""
    sys.set_int_max_str_digits(sys.int_info.default_max_str_digits)


@pytest.fixture(autouse=True)
def no_fault_in_a_check(caplog):
    """A check goes on after a fault in the program, which must still fail the test."""
    caplog.set_level(logging.DEBUG, logger="verifier")
    yield
    for record in caplog.get_records("call"):
        if record.name == "verifier" and record.exc_info:
            raise record.exc_info[1]
