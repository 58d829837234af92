"""One check in several processes. All go through the files, and the first at a file checks it."""

from collections.abc import Callable
from dataclasses import astuple

from verifier import progress
from verifier.documents.report import CheckReport
from verifier.workers import start_worker

# Given a way to ask whether the n-th file is its own, it checks those that are.
Share = Callable[[Callable[[int], bool]], CheckReport]

# A worker inherits it, since a project is slower to send than to read.
_job: Callable[[], CheckReport] = CheckReport


def shared_check(share: Share, processes: int) -> CheckReport:
    """The reports of the shares, one after another."""
    # Short runs start faster without these.
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    global _job
    system, stage = get_context("fork"), progress.current
    taken, done = system.Value("q"), system.RawValue("q")

    def is_own(place: int) -> bool:
        with taken.get_lock():
            is_free = place >= taken.value
            taken.value = max(taken.value, place + 1)
        return is_free

    def job() -> CheckReport:
        return share(is_own)

    _job = job
    progress.begin(stage.label, stage.total, done)
    with ProcessPoolExecutor(processes - 1, system, start_worker, (stage.label, done)) as pool:
        others = [pool.submit(_work) for _ in range(processes - 1)]
        report = job()
        for other in (one.result() for one in others):
            report.claims += other.claims
            report.warnings += other.warnings
            report.errors += other.errors
            report.skipped += other.skipped
    _job = CheckReport
    report.errors = list({astuple(error): error for error in report.errors}.values())
    return report


def _work() -> CheckReport:
    return _job()
