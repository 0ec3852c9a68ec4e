package chord.cli;

/** Input that cannot be read as what it should be. The message says why. */
final class MalformedException extends Exception {
  MalformedException(String reason) {
    super(reason);
  }

  static void require(boolean holds, String otherwise) throws MalformedException {
    if (!holds) {
      throw new MalformedException(otherwise);
    }
  }
}
