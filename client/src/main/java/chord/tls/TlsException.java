package chord.tls;

/** The files of a TLS directory cannot be used. The message names the file and its fault. */
public final class TlsException extends IllegalArgumentException {
  private final String advice;

  TlsException(String fault) {
    this(fault, "");
  }

  TlsException(String fault, String advice) {
    super(fault);
    this.advice = advice;
  }

  /** What to do about it; perhaps empty. */
  public String advice() {
    return advice;
  }
}
