"""Where a pasted test finds the function under audit."""

import functools
import inspect
import sys
from ast import literal_eval
from operator import attrgetter
from typing import Any, NamedTuple


class Origin(NamedTuple):
    """Without a module, the name must already be in scope."""

    module: str | None
    name: str
    # The class that it was taken from, if it is `Class.method`.
    owner: type | None = None
    # What `functools.partial` has fixed, as the source of its further arguments.
    fixed: str = ""

    @classmethod
    def named(cls, module: Any, name: str) -> "Origin":
        parent = name.rpartition(".")[0]
        owner = attrgetter(parent)(module) if parent else None
        return cls(module.__name__, name, owner if inspect.isclass(owner) else None)

    @classmethod
    def of(cls, function: Any) -> "Origin":
        if isinstance(function, functools.partial):
            inner = cls.of(function.func)
            fixed = [*map(_source, function.args)]
            fixed += (f"{key}={_source(value)}" for key, value in function.keywords.items())
            return inner._replace(fixed=", ".join(filter(None, [inner.fixed, *fixed])), owner=None)
        named = function.fget if isinstance(function, property) else function
        # A ufunc may not say where it is from.
        is_ufunc = type(named).__name__ == "ufunc"
        modules = ["numpy", "scipy.special"] if is_ufunc else [getattr(named, "__module__", None)]
        for module in filter(None, (sys.modules.get(name or "") for name in modules)):
            for name in _paths(named):
                try:
                    found = attrgetter(name)(module)
                except AttributeError:
                    continue
                if found is function or (inspect.ismethod(found) and found == function):
                    origin = cls.named(module, name)
                    return origin._replace(module=None) if origin.module == "__main__" else origin
        if inspect.ismethod(function):  # of an object that its own module keeps
            home = sys.modules.get(type(function.__self__).__module__)
            for name, value in list(vars(home).items()) if home else ():
                if value is function.__self__:
                    return cls.named(home, f"{name}.{function.__name__}")
        name = getattr(named, "__name__", "")
        return cls(None, name if name.isidentifier() else "function")

    @property
    def source(self) -> str:
        return f"functools.partial({self.name}, {self.fixed})" if self.fixed else self.name

    def __str__(self) -> str:
        return f"{self.module}:{self.name}" if self.module else self.name


def _paths(function: Any) -> list[str]:
    return [name for key in ("__qualname__", "__name__") if (name := getattr(function, key, ""))]


def _source(value: Any) -> str:
    """A value that cannot be written is left for the reader to fill in."""
    try:
        literal_eval(repr(value))
    except (ValueError, SyntaxError):
        return "..."
    return repr(value)
