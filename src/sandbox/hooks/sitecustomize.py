"""Loaded by each Python in the sandbox. Points editable installs at the copy, and notes errors for Tiercel."""

from __future__ import annotations

import os
import sys

# Importing `typing` could load a module of the project that has its name.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType, TracebackType
    from typing import Any

HOOKS = os.path.dirname(os.path.abspath(__file__))
OWN_FOLDER = os.path.dirname(os.path.dirname(HOOKS))
CHECKOUT = os.environ.get("SANDBOX_CHECKOUT", "")
# The errors that a script may catch by accident, when it is itself at fault.
SUSPECT = (ImportError, SyntaxError, NameError, AttributeError, TypeError, PermissionError)
USUAL_HOOK = sys.excepthook


def in_copy(path: str) -> str:
    """The copy's path for one in the checkout. Installed packages stay where they are."""
    real = os.path.realpath(path)
    inside = real[len(CHECKOUT) :]
    is_installed = any(part == "site-packages" or part.startswith("python3") for part in inside.split("/"))
    if is_installed or not (real + "/").startswith(CHECKOUT + "/"):
        return path
    return os.path.join(OWN_FOLDER, "worktree") + inside


def prefer_the_copy() -> None:
    """Rewrites the paths from `.pth` files, and those in the import hooks of setuptools and `editables`."""
    sys.path[:] = [in_copy(path) for path in sys.path]
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):
            paths = getattr(module, "MAPPING", {})
            for places in getattr(module, "NAMESPACES", {}).values():
                places[:] = [in_copy(path) for path in places]
        elif name == "editables.redirector":
            paths = getattr(module.RedirectingFinder, "_redirections", {})
        else:
            continue
        paths.update({package: in_copy(path) for package, path in paths.items()})


def note(seen_in: str, error: BaseException, trace: TracebackType | None) -> None:
    """Adds an error to the notes. It uses no module that the project could have replaced."""
    lines = [seen_in]
    while trace:
        lines.append(f'  File "{trace.tb_frame.f_code.co_filename}", line {trace.tb_lineno}')
        trace = trace.tb_next
    if isinstance(error, SyntaxError):
        lines.append(f'  File "{error.filename}", line {error.lineno}')
    try:
        lines.append(f"{type(error).__name__}: {error}\0")
        notes = os.open(os.path.join(HOOKS, "errors"), os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        os.write(notes, "\n".join(lines).encode("utf-8", "replace"))
        os.close(notes)
    except Exception:  # noqa: BLE001, S110
        pass  # A note must never change how the script ends.


def on_uncaught(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    """Notes the error that ends the interpreter."""
    note("", error, trace)
    USUAL_HOOK(kind, error, trace)


def on_event(frame: FrameType, event: str, argument: Any) -> Any:
    """Follows the frames of the main program only, and notes the suspect errors that reach them."""
    if frame.f_globals.get("__name__") != "__main__":
        return None
    frame.f_trace_lines = False
    if event == "exception" and isinstance(argument[1], SUSPECT):
        note(frame.f_code.co_filename, argument[1], argument[2])
    return on_event


if CHECKOUT:
    prefer_the_copy()
sys.excepthook = on_uncaught
PROGRAM = getattr(sys, "argv", ["-m"])[0]
if PROGRAM != "-m" and os.path.realpath(PROGRAM).startswith(OWN_FOLDER):
    sys.settrace(on_event)
