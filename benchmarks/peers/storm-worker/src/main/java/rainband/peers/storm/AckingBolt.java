package rainband.peers.storm;

import java.util.Map;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.base.BaseRichBolt;
import org.apache.storm.tuple.Tuple;

/**
 * Acks each tuple once it is handled, without the wrappers that Storm's basic bolt goes through.
 */
abstract class AckingBolt extends BaseRichBolt {
  private static final long serialVersionUID = 1;
  private transient OutputCollector collector;

  /** Runs once in the worker, before the first tuple. */
  void open() {}

  abstract void handle(Tuple input, OutputCollector output);

  @Override
  public final void prepare(
      Map<String, Object> settings, TopologyContext context, OutputCollector out) {
    collector = out;
    open();
  }

  @Override
  public final void execute(Tuple input) {
    handle(input, collector);
    collector.ack(input);
  }
}
