package chord.core.watch;

/** Where a watch's notices go, such as a client's connection. */
public interface Watcher {
  /**
   * Whether it can take a change of about this size now. After a no, it must call {@link
   * Watch#resume} once it may have room. Other notices are small and few, and need none.
   */
  boolean hasRoom(int bytes);

  /** Takes a notice. It may cancel watches, but must not resume one before it returns. */
  void tell(Notice notice);
}
