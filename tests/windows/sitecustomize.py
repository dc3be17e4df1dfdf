"""With this folder on PYTHONPATH, Python and its children have the limits that they have on Windows."""

import asyncio
import time
import warnings

TICK_S = 1 / 64


def unsupported(*_, **__):
    raise NotImplementedError("not on Windows")


class Proactor(asyncio.SelectorEventLoop):
    add_reader = add_writer = unsupported


def coarse(clock):
    return lambda: clock() // TICK_S * TICK_S


asyncio.events.new_event_loop = asyncio.new_event_loop = Proactor
asyncio.SelectorEventLoop.add_signal_handler = asyncio.SelectorEventLoop.subprocess_exec = unsupported
time.monotonic, time.time = coarse(time.monotonic), coarse(time.time)
# A text file that is opened with no encoding would take the code page. PYTHONWARNDEFAULTENCODING turns this warning on.
warnings.filterwarnings("ignore", category=EncodingWarning)
warnings.filterwarnings("error", category=EncodingWarning, module=r"agent\b(?!\.live\.page)")  # it reads an ASCII URL
