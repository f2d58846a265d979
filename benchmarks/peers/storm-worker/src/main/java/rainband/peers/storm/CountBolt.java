package rainband.peers.storm;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.tuple.Tuple;
import rainband.peers.text.Counts;

/** Counts words. */
final class CountBolt extends LastBolt {
  private static final long serialVersionUID = 1;

  /** Every task's counts, which other threads may read only while no word is in flight. */
  static final Queue<Counts> TASKS = new ConcurrentLinkedQueue<>();

  private transient Counts counts;

  @Override
  void open() {
    super.open();
    counts = new Counts();
    TASKS.add(counts);
  }

  @Override
  void handle(Tuple input, OutputCollector output) {
    counts.add(input.getString(0));
    super.handle(input, output);
  }
}
