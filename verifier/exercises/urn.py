"""Seeded choices without replacement, the same on every machine and Python version."""

import hashlib
from bisect import bisect_right, insort
from collections import defaultdict
from math import comb


class Urn:
    """Hands out each sequence of rolls at most once, and so knows when none is left.

    A roll's size may depend on the rolls before it. `random` is not used, because it promises the
    same stream across versions only for floats.
    """

    def __init__(self, seed: str) -> None:
        self.is_empty = False
        self._seed = seed.encode(errors="surrogatepass")
        self._count = 0
        self._rolls: list[int] = []
        self._sizes: list[int] = []
        # For each start of a sequence, the next rolls that lead to nothing new.
        self._spent: defaultdict[tuple[int, ...], list[int]] = defaultdict(list)

    def roll(self, size: int) -> int:
        """One of 0 to size - 1."""
        spent = self._spent.get(tuple(self._rolls), [])
        self._count += 1
        stream = hashlib.shake_256(b"%d %b" % (self._count, self._seed))
        roll = int.from_bytes(stream.digest(size.bit_length() // 8 + 9)) % (size - len(spent))
        for taken in spent:
            roll += taken <= roll
        self._rolls.append(roll)
        self._sizes.append(size)
        return roll

    def subset(self, size: int, count: int) -> list[int]:
        """`count` of 0 to size - 1, increasing. It is one roll, so no subset comes twice."""
        rank = self.roll(comb(size, count))
        members = []
        for place in range(count, 0, -1):
            member = bisect_right(range(size), rank, key=lambda n: comb(n, place)) - 1
            rank -= comb(member, place)
            members.append(member)
        return members[::-1]

    def finish(self) -> None:
        """End this sequence. No later one begins with it."""
        while self._rolls:
            roll, size = self._rolls.pop(), self._sizes.pop()
            spent = self._spent[tuple(self._rolls)]
            insort(spent, roll)
            if len(spent) < size:
                self._rolls, self._sizes = [], []
                return
        self.is_empty = True
