"""A short run of tests/benchmarks/audit_power.py."""

import pytest
from numpy.linalg import LinAlgError

from tests.testing import sound
from tests.testing.faulty import FAULTY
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


@pytest.mark.parametrize("name", sound.SOUND)
def test_sound_code_passes(name):
    function, contract, options = sound.SOUND[name]
    assert_conforms(function, contract, count=200, **options)


@pytest.mark.parametrize("name", FAULTY)
def test_a_fault_is_caught_and_named_and_its_test_fails_until_repaired(name):
    function, contract, options, broken_property = FAULTY[name]
    finding = audit(function, contract, **options).counterexample
    assert finding is not None
    if broken_property is not None:
        assert finding.property == broken_property
        assert len(str(list(finding.input.values()))) < 100
    namespace = {}
    exec(finding.test, namespace)
    (test,) = (value for key, value in namespace.items() if key.startswith("test_"))
    with pytest.raises((AssertionError, LinAlgError)):
        test()
    if "weights" in finding.input or contract in ("selection", "least-squares"):
        namespace[function.__name__] = REPAIRS[contract]
        test()
