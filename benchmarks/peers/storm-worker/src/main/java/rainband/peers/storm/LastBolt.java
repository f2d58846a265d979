package rainband.peers.storm;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLongArray;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.tuple.Tuple;

/** Ends a graph, and lets other threads see how many tuples have got that far. */
class LastBolt extends AckingBolt {
  private static final long serialVersionUID = 1;

  // Each task's total sits in the middle of an array, so that no two share a cache line.
  private static final int MIDDLE = 16;
  private static final Queue<AtomicLongArray> TOTALS = new ConcurrentLinkedQueue<>();
  private transient AtomicLongArray total;

  /** The tuples handled by all tasks in this worker. What they did for those is visible too. */
  static long arrived() {
    return TOTALS.stream().mapToLong(task -> task.get(MIDDLE)).sum();
  }

  @Override
  void open() {
    total = new AtomicLongArray(2 * MIDDLE);
    TOTALS.add(total);
  }

  @Override
  void handle(Tuple input, OutputCollector output) {
    total.setRelease(MIDDLE, total.getPlain(MIDDLE) + 1);
  }

  @Override
  public void declareOutputFields(OutputFieldsDeclarer declarer) {}
}
