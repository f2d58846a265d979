package rainband.peers.storm;

import org.apache.storm.task.OutputCollector;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;

/** Emits each tuple's values unchanged, anchored to the tuple. */
final class ForwardBolt extends AckingBolt {
  private static final long serialVersionUID = 1;
  private final Fields fields;

  ForwardBolt(Fields fields) {
    this.fields = fields;
  }

  @Override
  void handle(Tuple input, OutputCollector output) {
    output.emit(input, input.getValues());
  }

  @Override
  public void declareOutputFields(OutputFieldsDeclarer declarer) {
    declarer.declare(fields);
  }
}
