"""A Gymnasium space of all strings, which can pass through `AsyncVectorEnv`'s shared memory.

Gymnasium's own `Text` has a fixed alphabet, and is read from that memory only once, at the start.
"""

import multiprocessing
import string
from collections.abc import Sequence
from typing import Any

from gymnasium.spaces import Text
from gymnasium.vector import utils

from soundplan.pddl.errors import InputError

_MOST_BYTES = 2 * 2**20


class AnyText(Text):
    """Every string is a member, and a sample is a short one."""

    def __init__(self) -> None:
        super().__init__(80, charset=string.printable)

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)


class _SharedTexts(Sequence[str]):
    """The text of each environment as it is now. A copy is a tuple, which no longer changes."""

    def __init__(self, count: int, context: Any) -> None:
        self._buffers = [context.RawArray("c", _MOST_BYTES) for _ in range(count)]
        self._sizes = context.RawArray("i", count)

    def __len__(self) -> int:
        return len(self._buffers)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return tuple(self)[index]
        return self._buffers[index][: self._sizes[index]].decode(errors="surrogatepass")

    def __setitem__(self, index: int, text: str) -> None:
        data = text.encode(errors="surrogatepass")
        if len(data) > _MOST_BYTES:
            raise InputError("an observation of over 2 MiB needs shared_memory=False")
        self._buffers[index].raw, self._sizes[index] = data, len(data)

    def __deepcopy__(self, memo: object) -> tuple[str, ...]:
        return tuple(self)


@utils.create_shared_memory.register(AnyText)
def _create(space: AnyText, n: int = 1, ctx: Any = multiprocessing) -> _SharedTexts:
    return _SharedTexts(n, ctx)


@utils.read_from_shared_memory.register(AnyText)
def _read(space: AnyText, shared_memory: _SharedTexts, n: int = 1) -> _SharedTexts:
    return shared_memory


@utils.write_to_shared_memory.register(AnyText)
def _write(space: AnyText, index: int, value: str, shared_memory: _SharedTexts) -> None:
    shared_memory[index] = value
