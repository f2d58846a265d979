package rainband.peers.storm;

import java.io.Serializable;
import java.util.List;
import org.apache.storm.tuple.Fields;

/** An endless, numbered series of tuples for a spout to emit. */
interface Source extends Serializable {
  Fields fields();

  /** Runs once in the worker, before the first tuple is asked for. */
  default void open() {}

  List<Object> tuple(long sequence);
}
