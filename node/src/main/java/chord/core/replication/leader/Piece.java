package chord.core.replication.leader;

import chord.core.id.Range;
import chord.core.replication.Group;
import chord.core.replication.Term;

/** A range that this node led under one installed group, at the moment this was made. */
record Piece(Range range, Tenure tenure, Group group) {
  Term term() {
    return group.term();
  }

  @Override
  public String toString() {
    return range + ", " + group;
  }
}
