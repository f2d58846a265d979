package rainband.peers.storm;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import org.HdrHistogram.Histogram;
import rainband.peers.text.Counts;

/**
 * The thread in a worker that answers each line from the harness with one line of JSON. It uses a
 * Unix socket because that reaches out of the cluster's network namespace.
 */
final class Control extends Thread {
  private final String socket;
  private final DrivenSpout spout;

  Control(String socket, DrivenSpout spout) {
    super("harness-control");
    this.socket = socket;
    this.spout = spout;
    setDaemon(true);
  }

  @Override
  public void run() {
    try (SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(socket));
        BufferedReader in =
            new BufferedReader(Channels.newReader(channel, StandardCharsets.UTF_8));
        Writer out = Channels.newWriter(channel, StandardCharsets.UTF_8)) {
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        out.write("{" + answer(line.split(" ")) + "}\n");
        out.flush();
      }
    } catch (IOException | InterruptedException error) {
      throw new IllegalStateException("Lost the harness at " + socket, error);
    }
  }

  private String answer(String[] request) throws InterruptedException {
    return switch (request[0]) {
      case "start" -> {
        spout.start(Double.parseDouble(request[1]), Long.parseLong(request[2]));
        yield "";
      }
      case "stop" -> {
        spout.stop();
        yield "";
      }
      case "progress" ->
          "\"seconds\": %s, \"arrived\": %s, %s"
              .formatted(System.nanoTime() / 1e9, LastBolt.arrived(), spout.progress());
      case "latencies" -> describe(spout.takeLatencies());
      case "tally" -> Counts.tally(CountBolt.TASKS);
      default -> throw new IllegalArgumentException("There is no request named " + request[0]);
    };
  }

  private static String describe(Histogram nanos) {
    return "\"p50_ms\": %s, \"p99_ms\": %s, \"p999_ms\": %s, \"trees\": %s"
        .formatted(
            nanos.getValueAtPercentile(50) / 1e6,
            nanos.getValueAtPercentile(99) / 1e6,
            nanos.getValueAtPercentile(99.9) / 1e6,
            nanos.getTotalCount());
  }
}
