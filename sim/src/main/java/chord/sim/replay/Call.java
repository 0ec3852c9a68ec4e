package chord.sim.replay;

import chord.core.port.Envelope;

/** What a request and its reply have in common. */
record Call(String caller, String callee, long number) {
  static Call of(String from, String to, Envelope envelope) {
    return envelope.isReply()
        ? new Call(to, from, envelope.call())
        : new Call(from, to, envelope.call());
  }
}
