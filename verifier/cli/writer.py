"""The one way in which a command writes files."""

import errno
import os
import shutil
import signal
import stat
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from verifier.exact.errors import VerifierError


class FileWriter:
    """Made before the work starts, so that an output that cannot be written is refused at once."""

    def __init__(self, paths: Iterable[Path], *, inputs: Iterable[Path], force: bool) -> None:
        self._paths, self._inputs, self._force = list(paths), list(inputs), force
        self._check()

    def write(self, *contents: bytes) -> None:
        """Write one content to each path: all of them, or none."""
        self._check()  # the work took time, and may have imported more of the user's files
        files = dict(zip(self._paths, contents, strict=True))
        for path in self._paths:
            if _is_device(path):
                with _writing(path):
                    path.write_bytes(files.pop(path))
        with _uninterrupted():
            _replace_all(files)

    def _check(self) -> None:
        if len(set(map(os.path.realpath, self._paths))) < len(self._paths):
            raise VerifierError(f"{' and '.join(map(str, self._paths))} are links to one file")
        for path in self._paths:
            with _writing(path):
                _require_writable(path)
            if os.path.isfile(path) and self._is_input(path):
                raise VerifierError(f"{path} is an input of this command; choose another name")
            if os.path.lexists(path) and not (self._force or _is_device(path)):
                raise VerifierError(f"{path} exists; choose another name, or pass --force")

    def _is_input(self, path: Path) -> bool:
        """What a proof file or an audited module imports is an input too."""
        modules = [
            getattr(one, "__dict__", {}).get("__file__") for one in sys.modules.copy().values()
        ]
        inputs = filter(os.path.exists, filter(None, [*self._inputs, *modules]))
        return any(map(path.samefile, inputs))


def _is_device(path: Path) -> bool:
    """A pipe or a device takes what is written to it, and must never be replaced."""
    return os.path.exists(path) and not os.path.isfile(path)


def _require_writable(path: Path) -> None:
    with suppress(FileNotFoundError):
        if stat.S_ISDIR(path.stat().st_mode):
            raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
    folder = next(filter(os.path.exists, Path(os.path.realpath(path)).parents), path)
    needed = [path] if _is_device(path) else filter(os.path.exists, [path, folder])
    if not all(os.access(one, os.W_OK) for one in needed):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))


def _replace_all(files: Mapping[Path, bytes]) -> None:
    """Each file gets a private folder beside it, for its new content and a copy of its old."""
    from tempfile import TemporaryDirectory  # slow to load, and most runs write no file

    with ExitStack() as cleanup, ExitStack() as undo:
        drafts = []
        for path, content in files.items():
            with _writing(path):
                target = Path(os.path.realpath(path))
                target.parent.mkdir(parents=True, exist_ok=True)
                folder = cleanup.enter_context(TemporaryDirectory(".part", ".", target.parent))
                new, old = Path(folder, "new"), Path(folder, "old")
                new.write_bytes(content)
                if target.exists():
                    shutil.copy2(target, old)
                drafts.append((path, target, new, old))
        for path, target, new, old in drafts:
            with _writing(path):
                if old.exists():
                    undo.callback(_restore, old, target)
                else:
                    undo.callback(target.unlink, missing_ok=True)
                _put(new, target)
        undo.pop_all()


def _put(draft: Path, target: Path) -> None:
    if target.exists():
        ours, theirs = draft.stat(), target.stat()
        # A new file under the old name would part it from its other names, or from its owner.
        if theirs.st_nlink > 1 or (ours.st_uid, ours.st_gid) != (theirs.st_uid, theirs.st_gid):
            shutil.copyfile(draft, target)
            return
        shutil.copymode(target, draft)
    draft.replace(target)


def _restore(old: Path, target: Path) -> None:
    if old.read_bytes() != target.read_bytes():
        _put(old, target)


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise VerifierError(f"cannot write {path}: {error.strerror}") from error


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """A request to stop waits until the set of files is whole."""
    held: list[int] = []
    stops = signal.SIGINT, signal.SIGTERM, *([signal.SIGHUP] if os.name == "posix" else [])
    handlers = {stop: signal.signal(stop, lambda number, _: held.append(number)) for stop in stops}
    try:
        yield
    finally:
        for stop, handler in handlers.items():
            signal.signal(stop, handler)
        for number in held:
            signal.raise_signal(number)
