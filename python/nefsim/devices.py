"""Opens each device once for the whole process."""

import functools
import os
import sys
from typing import Any

from nengo.exceptions import BuildError

from . import _core, pip_driver

pip_driver.use_if_there_is_no_other()

# It loads the library alone, since the package would import Nengo.
_COMPILER = "import sys; sys.path[:0] = sys.argv[1:2]; import _core; sys.exit(_core.serve_compiler(*sys.argv[2:]))"
if sys.executable and not getattr(sys, "frozen", False):
    _core.set_compiler_command([sys.executable, "-I", "-S", "-c", _COMPILER, os.path.dirname(_core.__file__)])


@functools.cache
def _first_user() -> int:
    return os.getpid()


def require_own_process() -> None:
    """The threads of OpenCL's drivers and of the builder do not survive a fork, so the child would wait for ever."""
    if _first_user() != os.getpid():
        raise BuildError(
            "This process was forked from one that had already made a nefsim.Simulator, which OpenCL does not allow.\n"
            'Start workers with multiprocessing.get_context("spawn"), or before the first simulator.'
        )


@functools.cache
def _open(wish: str, _kernel_style: str | None) -> _core.Device:
    return _core.Device(wish)


def _number_of(device: Any) -> int:
    """PyOpenCL may have a loader of its own, so its devices are recognised by name and order."""
    name = (device.platform.name.strip(), device.name.strip())
    numbers = [number for number, other in enumerate(_core.device_names()) if other == name]
    if not numbers:
        raise BuildError(
            f"The context's device, {name[1]} of {name[0]}, is not among those that `nefsim devices` lists"
        )
    alike = [other for other in device.platform.get_devices() if other.name == device.name]
    return numbers[alike.index(device) % len(numbers) if device in alike else 0]


def open_device(wish: str | int | None, context: Any) -> _core.Device:
    """`wish` is as for --device. Without it, a PyOpenCL context's first device is used."""
    if wish is None:
        wish = os.environ.get("NEFSIM_DEVICE", "") if context is None else _number_of(context.devices[0])
    return _open(str(wish), os.environ.get("NEFSIM_KERNEL_STYLE"))
