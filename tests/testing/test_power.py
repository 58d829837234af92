"""A short run of tests/benchmarks/audit_power.py."""

import pytest

from tests.testing import sound
from tests.testing.faulty import FAULTY
from tests.testing.implementations import ALL_FAULTY, ALL_SOUND
from verifier.testing import assert_conforms, audit

REPAIRS = {
    "mean": sound.naive_mean,
    "variance": sound.two_pass_variance,
    "median": sound.lower_quantile,
    "quantile": sound.lower_quantile,
    "absolute-error": sound.absolute_error,
    "squared-error": sound.squared_error,
    "pinball-error": sound.pinball_error,
    "selection": sound.first_best,
    "least-squares": sound.scaled_svd,
}


def findings_of(name):
    """From the shortest run that shows the planted fault."""
    function, contract, options, broken_property = ALL_FAULTY[name]
    for count in (60, 400, None):
        findings = audit(function, contract, count=count, **options).findings
        of_values = [one for one in findings if "all weights zero" not in one.property]
        if broken_property in (None, *(one.property for one in findings)) and (
            of_values or broken_property
        ):
            return findings if broken_property else of_values
    return []


@pytest.mark.parametrize("name", ALL_SOUND)
def test_sound_code_passes(name):
    function, contract, options = ALL_SOUND[name]
    assert_conforms(function, contract, count=120, **options)


@pytest.mark.parametrize("name", ALL_FAULTY)
def test_a_fault_is_caught_and_named_and_its_test_fails_until_repaired(name):
    function, contract, _, broken_property = ALL_FAULTY[name]
    finding = next(one for one in findings_of(name) if broken_property in (None, one.property))
    if broken_property not in (None, "long input"):
        assert len(str(list(finding.input.values()))) < 140
    namespace = {"function": function}
    exec(finding.test, namespace)
    (test,) = (value for key, value in namespace.items() if key.startswith("test_"))
    with pytest.raises(Exception if "Error" in finding.received else AssertionError) as raised:
        test()
    assert raised.type is not NameError
    is_plain = "weights" in finding.input or contract in ("selection", "least-squares")
    if name in FAULTY and is_plain:
        namespace[function.__name__] = REPAIRS[contract]
        test()
