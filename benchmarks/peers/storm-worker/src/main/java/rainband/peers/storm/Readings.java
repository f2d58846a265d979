package rainband.peers.storm;

import java.util.List;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Values;

/** The two kinds of tuple that go down the pipeline. */
enum Readings implements Source {
  SMALL {
    @Override
    public Fields fields() {
      return new Fields("sequence", "time", "value", "valid", "gap", "sensor", "note", "site");
    }

    @Override
    public List<Object> tuple(long sequence) {
      return new Values(sequence, sequence * 3, sequence * 0.5, true, null, "sensor-17", NOTE, 7L);
    }
  },
  LARGE {
    @Override
    public Fields fields() {
      return new Fields("sequence", "document");
    }

    @Override
    public List<Object> tuple(long sequence) {
      return new Values(sequence, DOCUMENT);
    }
  };

  private static final String NOTE = "n".repeat(40);
  private static final String DOCUMENT = "d".repeat(15 * 1024);
}
