package rainband.peers.storm;

import java.util.List;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Values;
import rainband.peers.text.Text;

/** The lines of a text, repeated from memory. */
final class Lines implements Source {
  private static final long serialVersionUID = 1;
  private final String file;
  private transient String[] lines;

  Lines(String file) {
    this.file = file;
  }

  @Override
  public Fields fields() {
    return new Fields("line");
  }

  @Override
  public void open() {
    lines = Text.readLines(file);
  }

  @Override
  public List<Object> tuple(long sequence) {
    return new Values(lines[(int) (sequence % lines.length)]);
  }
}
