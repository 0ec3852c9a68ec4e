package chord.cli;

import java.util.OptionalLong;

/** Input that cannot be read as what it should be. The message says why. */
final class MalformedException extends Exception {
  private final transient OptionalLong line;

  MalformedException(String reason) {
    super(reason);
    line = OptionalLong.empty();
  }

  /** For a fault on another line than the one where its source stands. */
  MalformedException(long line, String reason) {
    super(reason);
    this.line = OptionalLong.of(line);
  }

  OptionalLong line() {
    return line;
  }

  static void require(boolean holds, String otherwise) throws MalformedException {
    if (!holds) {
      throw new MalformedException(otherwise);
    }
  }
}
