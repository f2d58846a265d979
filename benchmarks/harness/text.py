"""The text that the engines count, and the answers that they must reach."""

import os
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from harness.errors import BenchmarkError

# This is Rust's ASCII white space. Python's own idea of it also takes in the vertical tab.
_WORD = re.compile(r"[^ \t\n\f\r]+")


@dataclass(frozen=True)
class Tally:
    """A digest of word counts. The checksum changes when counts go to the wrong words."""

    words: int
    distinct: int
    checksum: int

    @classmethod
    def of(cls, counts: Mapping[str, int]) -> Self:
        checksum = sum(count * count * len(word.encode()) for word, count in counts.items())
        return cls(sum(counts.values()), len(counts), checksum % 2**64)

    def check(self, reply: Mapping[str, int]) -> None:
        """Fails unless an engine's reply holds this tally."""
        answer = Tally(reply["words"], reply["distinct"], reply["checksum"])
        if answer != self:
            raise BenchmarkError(f"wrong answer: expected {self}, but got {answer}")


class Text:
    """A file of lines, which the engines go through again and again."""

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        try:
            content = self.path.read_bytes().decode()
        except (OSError, UnicodeDecodeError) as error:
            raise BenchmarkError(f"cannot read {path} as UTF-8 text: {error}") from None
        self.lines = content.rstrip("\n").split("\n")
        self._counts = Counter(word for line in self.lines for word in _WORD.findall(line))
        if not self._counts:
            raise BenchmarkError(f"{path} has no words to count")

    def repeats_for(self, words: int) -> int:
        """How many passes over the text hold about this many words."""
        return max(1, round(words / self._counts.total()))

    def counts(self, repeat: int, extra_lines: int = 0) -> Counter[str]:
        """Each word's count after some whole passes and the first lines of one more."""
        counts = Counter(word for line in self.lines[:extra_lines] for word in _WORD.findall(line))
        counts += Counter({word: count * repeat for word, count in self._counts.items()})
        return counts

    def tally(self, repeat: int, extra_lines: int = 0) -> Tally:
        """The digest of `counts`."""
        return Tally.of(self.counts(repeat, extra_lines))

    def write_repeated(self, path: Path, repeat: int) -> None:
        """Writes the passes out, for an engine that reads its input from a file."""
        one_pass = "".join(f"{line}\n" for line in self.lines).encode()
        with path.open("wb") as file:
            file.writelines([one_pass] * repeat)
            file.flush()
            # Otherwise the kernel would write the file back while some engine is being timed.
            os.fsync(file.fileno())
