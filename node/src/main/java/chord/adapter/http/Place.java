package chord.adapter.http;

import chord.core.id.Position;

/** A position, as the page sees it. The point is in hex. */
record Place(String id, String address, String point) {
  static Place of(Position position) {
    return new Place(
        position.node().toString(), position.peer().address(), position.point().toHex());
  }
}
