package rainband.peers.storm;

import java.util.Map;
import org.apache.storm.StormSubmitter;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.tuple.Fields;
import org.apache.storm.utils.Utils;

/**
 * Submits a topology. The arguments are its name, the harness's socket, and either {@code
 * word-count FILE} or {@code pipeline small|large}. Settings come from {@code -Dstorm.options}.
 */
public final class Submit {
  private Submit() {}

  public static void main(String[] args) throws Exception {
    String socket = args[1];
    StormTopology topology =
        switch (args[2]) {
          case "word-count" -> wordCount(new DrivenSpout(socket, new Lines(args[3])));
          case "pipeline" -> pipeline(socket, Readings.valueOf(args[3].toUpperCase()));
          default -> throw new IllegalArgumentException("There is no graph named " + args[2]);
        };
    Map<String, Object> settings = Utils.readCommandLineOpts();
    StormSubmitter.submitTopology(args[0], settings, topology);
  }

  private static StormTopology wordCount(DrivenSpout spout) {
    TopologyBuilder builder = new TopologyBuilder();
    builder.setSpout("lines", spout, 1);
    builder.setBolt("split", new SplitBolt(), 2).shuffleGrouping("lines");
    builder.setBolt("count", new CountBolt(), 2).fieldsGrouping("split", new Fields("word"));
    return builder.createTopology();
  }

  private static StormTopology pipeline(String socket, Source source) {
    TopologyBuilder builder = new TopologyBuilder();
    builder.setSpout("readings", new DrivenSpout(socket, source), 1);
    builder.setBolt("first", new ForwardBolt(source.fields()), 1).shuffleGrouping("readings");
    builder.setBolt("second", new ForwardBolt(source.fields()), 1).shuffleGrouping("first");
    builder.setBolt("third", new LastBolt(), 1).shuffleGrouping("second");
    return builder.createTopology();
  }
}
