package chord.adapter.http;

import chord.core.id.Peer;

/** A node, as the page names it. */
record Name(String id, String address) {
  static Name of(Peer peer) {
    return new Name(peer.id().toString(), peer.address());
  }
}
