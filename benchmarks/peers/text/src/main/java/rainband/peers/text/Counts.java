package rainband.peers.text;

import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;

/** How often one counter task has seen each word. It is not safe for concurrent use. */
public final class Counts {
  // A mutable cell saves boxing a new Long for every word.
  private final Map<String, long[]> cells = new HashMap<>();

  /** Counts one more occurrence of a word. */
  public void add(String word) {
    long[] cell = cells.get(word);
    if (cell == null) {
      cells.put(word, new long[] {1});
    } else {
      cell[0]++;
    }
  }

  /**
   * Sums up all the tasks, as the members of a JSON object. The counts are not merged first, so a
   * word that reached two tasks gives a wrong answer, as it should.
   */
  public static String tally(Collection<Counts> tasks) {
    long words = 0;
    long distinct = 0;
    long checksum = 0;
    for (Counts task : tasks) {
      distinct += task.cells.size();
      for (Map.Entry<String, long[]> entry : task.cells.entrySet()) {
        long count = entry.getValue()[0];
        words += count;
        checksum += count * count * entry.getKey().getBytes(StandardCharsets.UTF_8).length;
      }
    }
    return "\"words\": %s, \"distinct\": %s, \"checksum\": %s"
        .formatted(words, distinct, Long.toUnsignedString(checksum));
  }
}
