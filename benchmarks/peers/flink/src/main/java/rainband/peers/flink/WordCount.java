package rainband.peers.flink;

import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.util.Collector;
import rainband.peers.text.Counts;
import rainband.peers.text.Text;

/**
 * Counts words on a local Flink cluster with two slots, and prints the time and the answer as JSON.
 *
 * <p>The arguments are the text file, its repeats in an untimed job that warms up the JVM, and its
 * repeats in the timed job. The clock runs from the first line to the last counter's end of input,
 * so starting the cluster and the job costs Flink nothing.
 */
public final class WordCount {
  private static final int PARALLELISM = 2;
  private static final Map<String, String> SETTINGS =
      Map.of(
          "pipeline.object-reuse", "true",
          "jobmanager.bind-host", "127.0.0.1",
          "taskmanager.bind-host", "127.0.0.1",
          "rest.bind-address", "127.0.0.1");

  // A local cluster runs its tasks in this JVM, so static fields reach them.
  private static final AtomicLong startNanos = new AtomicLong();
  private static final AtomicLong endNanos = new AtomicLong();
  private static final Queue<Counts> results = new ConcurrentLinkedQueue<>();
  private static String[] lines;

  private WordCount() {}

  public static void main(String[] args) throws Exception {
    lines = Text.readLines(args[0]);
    runJob(Long.parseLong(args[1]));
    runJob(Long.parseLong(args[2]));
    double seconds = (endNanos.get() - startNanos.get()) / 1e9;
    System.out.println("{\"seconds\": " + seconds + ", " + Counts.tally(results) + "}");
  }

  private static void runJob(long repeat) throws Exception {
    startNanos.set(Long.MAX_VALUE);
    endNanos.set(Long.MIN_VALUE);
    results.clear();
    StreamExecutionEnvironment environment =
        StreamExecutionEnvironment.createLocalEnvironment(
            PARALLELISM, Configuration.fromMap(SETTINGS));
    environment
        .fromSequence(0, repeat * lines.length - 1)
        .flatMap(new Split())
        .keyBy(word -> word, Types.STRING)
        .flatMap(new Count())
        .sinkTo(new DiscardingSink<>());
    environment.execute("word-count");
  }

  private static final class Split implements FlatMapFunction<Long, String> {
    private static final long serialVersionUID = 1;
    private boolean started;

    @Override
    public void flatMap(Long number, Collector<String> output) {
      if (!started) {
        started = true;
        startNanos.accumulateAndGet(System.nanoTime(), Math::min);
      }
      Text.forEachWord(lines[(int) (number % lines.length)], output::collect);
    }
  }

  private static final class Count extends RichFlatMapFunction<String, String> {
    private static final long serialVersionUID = 1;
    private transient Counts counts;

    @Override
    public void open(OpenContext context) {
      counts = new Counts();
    }

    @Override
    public void flatMap(String word, Collector<String> output) {
      counts.add(word);
    }

    @Override
    public void close() {
      endNanos.accumulateAndGet(System.nanoTime(), Math::max);
      results.add(counts);
    }
  }
}
