package rainband.peers.storm;

import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.SingleWriterRecorder;
import org.apache.storm.Config;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseRichSpout;

/**
 * Emits a source's tuples in bursts that the harness starts and stops. No tuple is in flight
 * between bursts, so pausing the worker then distorts neither a rate nor a latency.
 */
final class DrivenSpout extends BaseRichSpout {
  private static final long serialVersionUID = 1;

  /** A burst without a gap runs as fast as Storm takes tuples. */
  private record Burst(long startNanos, double gapNanos, long first, long limit) {}

  private final String socket;
  private final Source source;
  private final AtomicLong emitted = new AtomicLong();
  private final AtomicLong acked = new AtomicLong();
  private final AtomicLong failed = new AtomicLong();
  private transient SpoutOutputCollector collector;
  private transient boolean tracked;
  private transient SingleWriterRecorder latencies;
  private transient volatile Burst burst;
  private transient volatile boolean resting;

  DrivenSpout(String socket, Source source) {
    this.socket = socket;
    this.source = source;
  }

  @Override
  public void declareOutputFields(OutputFieldsDeclarer declarer) {
    declarer.declare(source.fields());
  }

  @Override
  public void open(
      Map<String, Object> settings, TopologyContext context, SpoutOutputCollector out) {
    collector = out;
    tracked =
        !(settings.get(Config.TOPOLOGY_ACKER_EXECUTORS) instanceof Number ackers
            && ackers.intValue() == 0);
    latencies = new SingleWriterRecorder(3);
    source.open();
    new Control(socket, this).start();
  }

  @Override
  public void nextTuple() {
    Burst current = burst;
    long sequence = emitted.getPlain();
    if (current == null || sequence - current.first == current.limit) {
      resting = true;
      return;
    }
    Object id = tracked ? Boolean.TRUE : null;
    if (current.gapNanos > 0) {
      long dueNanos = current.startNanos + (long) ((sequence - current.first) * current.gapNanos);
      if (System.nanoTime() < dueNanos) {
        return;
      }
      // Timing from when a tuple was due charges Storm for the time it kept the spout waiting.
      id = dueNanos;
    }
    collector.emit(source.tuple(sequence), id);
    emitted.setRelease(sequence + 1);
  }

  @Override
  public void ack(Object id) {
    if (id instanceof Long dueNanos) {
      latencies.recordValue(System.nanoTime() - dueNanos);
    }
    acked.setRelease(acked.getPlain() + 1);
  }

  @Override
  public void fail(Object id) {
    failed.incrementAndGet();
  }

  /** Starts a burst of at most {@code limit} tuples. A rate of zero means flat out. */
  void start(double perSecond, long limit) {
    burst = new Burst(System.nanoTime(), perSecond > 0 ? 1e9 / perSecond : 0, emitted.get(), limit);
  }

  /** Ends the burst, and returns once the spout's thread has seen that. */
  void stop() throws InterruptedException {
    burst = null;
    resting = false;
    while (!resting) {
      Thread.sleep(1);
    }
  }

  /** The totals so far, as the members of a JSON object. */
  String progress() {
    return "\"emitted\": %s, \"acked\": %s, \"failed\": %s".formatted(emitted, acked, failed);
  }

  /** The nanoseconds taken by each tree that completed since the last call. */
  Histogram takeLatencies() {
    return latencies.getIntervalHistogram();
  }
}
