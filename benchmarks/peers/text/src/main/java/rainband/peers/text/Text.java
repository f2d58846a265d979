package rainband.peers.text;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;

/** Cuts a text into lines, and a line into words, the way the harness does. */
public final class Text {
  private Text() {}

  /** Reads the lines of a UTF-8 file, without any empty ones at its end. */
  public static String[] readLines(String file) {
    try {
      return Files.readString(Path.of(file)).split("\n");
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  /** Passes on each run of characters between ASCII white space. */
  public static void forEachWord(String line, Consumer<String> action) {
    int start = 0;
    for (int end = 0; end <= line.length(); end++) {
      if (end == line.length() || isSpace(line.charAt(end))) {
        if (end > start) {
          action.accept(line.substring(start, end));
        }
        start = end + 1;
      }
    }
  }

  private static boolean isSpace(char c) {
    return c <= ' ' && (c == ' ' || c == '\t' || c == '\n' || c == '\f' || c == '\r');
  }
}
