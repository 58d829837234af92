"""The bytes of a user's file, if it is not past a limit of size."""

from pathlib import Path

from verifier.exact.errors import LimitExceeded, VerifierError


def read_bounded(path: Path, limit: int, remedy: str) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise VerifierError(f"cannot read {path}: {error.strerror}") from error
    if len(content) > limit:
        raise LimitExceeded(f"{path} is over {limit // 10**6} MB; {remedy}")
    return content
