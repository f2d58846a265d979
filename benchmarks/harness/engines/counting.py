"""Runs a program that counts words and then reports its time and its tally."""

from harness import process
from harness.model import WORD_RATE, Sample
from harness.text import Tally


def measure(command: process.Command, expected: Tally) -> Sample:
    finished = process.run(command)
    reply = process.parse_reply(finished.stdout)
    expected.check(reply)
    return {WORD_RATE: expected.words / reply["seconds"] / 1e6, **finished.usage}
