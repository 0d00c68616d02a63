"""The five comparisons, for quantities that have one way to make them all."""

import operator
from typing import Any


class Ordered:
    """`functools.total_ordering` would compare twice, and each comparison here may be slow."""

    __slots__ = ()

    def _compare(self, other: Any, holds: Any) -> Any:
        raise NotImplementedError

    def __lt__(self, other: Any) -> Any:
        return self._compare(other, operator.lt)

    def __le__(self, other: Any) -> Any:
        return self._compare(other, operator.le)

    def __eq__(self, other: Any) -> Any:
        return self._compare(other, operator.eq)

    def __ge__(self, other: Any) -> Any:
        return self._compare(other, operator.ge)

    def __gt__(self, other: Any) -> Any:
        return self._compare(other, operator.gt)
