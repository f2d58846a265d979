package rainband.peers.storm;

import org.apache.storm.task.OutputCollector;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;
import rainband.peers.text.Text;

/** Emits each word of a line, anchored to the line. */
final class SplitBolt extends AckingBolt {
  private static final long serialVersionUID = 1;

  @Override
  void handle(Tuple input, OutputCollector output) {
    Text.forEachWord(input.getString(0), word -> output.emit(input, new Values(word)));
  }

  @Override
  public void declareOutputFields(OutputFieldsDeclarer declarer) {
    declarer.declare(new Fields("word"));
  }
}
