"""Apache Flink, as a local cluster in one JVM."""

from harness.engines import counting, maven
from harness.model import Sample
from harness.text import Text

_JAVA = ["java", "-Xms2g", "-Xmx2g", "-XX:+UseParallelGC", "-cp", f"{maven.jars('flink')}/*"]


def word_count(text: Text, words: int) -> Sample:
    """Runs the job twice in one JVM, and times the second."""
    repeat = text.repeats_for(words)
    return counting.measure(
        [*_JAVA, "rainband.peers.flink.WordCount", text.path, repeat, repeat], text.tally(repeat)
    )
