import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.logic import random_rules
from verifier.logic.kernel import algebra, certificates, rules


def test_nothing_false_gets_through():
    report = random_rules.run(seed=0, attempts=2000)
    assert report["false"] == []
    assert set(report["accepted"]) == {name for name, _ in random_rules.Fuzzer(0).moves()}
    assert report["evaluated"] > 3000
    assert report["refused"] > 300


def test_nothing_false_gets_through_with_assertions_off():
    command = [sys.executable, "-O", "-m", "tests.logic.random_rules", "1", "1000"]
    root = Path(__file__).parents[2]
    report = json.loads(subprocess.run(command, cwd=root, capture_output=True, check=True).stdout)
    assert report["false"] == []
    assert report["evaluated"] > 1500


@pytest.mark.parametrize(
    ("module", "name", "fault"),
    [
        (certificates, "require", lambda *_: None),
        (rules, "_states", lambda theorem, _: theorem),
        (rules, "generalise", lambda at, t: rules._derive(rules.forall(at, t.fact), t)),
        (algebra, "CONSTANT", algebra.OF_X),
        (rules, "is_function_of", lambda *_: True),
        (rules, "derivative", lambda *_: rules.ONE),
    ],
    ids=[
        "unchecked certificate",
        "unchecked premise",
        "assumed index",
        "pulls out too much",
        "any term is independent",
        "a wrong slope",
    ],
)
def test_a_planted_fault_is_noticed(monkeypatch, module, name, fault):
    monkeypatch.setattr(module, name, fault)
    caches = algebra.normal, algebra._rewritten
    try:
        for cache in caches:
            cache.cache_clear()
        assert any(random_rules.run(seed, attempts=300)["false"] for seed in range(8))
    finally:
        for cache in caches:
            cache.cache_clear()
