package chord.adapter.peer;

import static chord.adapter.peer.Codecs.unknownKind;

import chord.core.id.Mark;
import chord.core.rollback.RollbackMessage;
import chord.proto.peer.v1.RollbackProto;

/** What a node and its witnesses say to each other. */
final class RollbackCodec {
  private RollbackCodec() {}

  static RollbackProto.RollbackMessage encode(RollbackMessage message) {
    var out = RollbackProto.RollbackMessage.newBuilder();
    if (message instanceof RollbackMessage.Introduce m) {
      out.setIntroduce(encode(m.own()));
    } else if (message instanceof RollbackMessage.Introduced m) {
      out.setIntroduced(m.verified());
    } else if (message instanceof RollbackMessage.Challenge m) {
      var challenge = RollbackProto.Challenge.newBuilder().setOwn(encode(m.own()));
      out.setChallenge(
          m.remembered() == null ? challenge : challenge.setRemembered(encode(m.remembered())));
    } else if (message instanceof RollbackMessage.Response m) {
      out.setResponse(encode(m.own()));
    } else if (message instanceof RollbackMessage.IdInUse m) {
      out.setIdInUse(
          RollbackProto.IdInUse.newBuilder()
              .setRefused(encode(m.refused()))
              .setAddress(m.address()));
    } else {
      throw unknownKind("rollback message");
    }
    return out.build();
  }

  static RollbackMessage decode(RollbackProto.RollbackMessage in) {
    return switch (in.getKindCase()) {
      case INTRODUCE -> new RollbackMessage.Introduce(mark(in.getIntroduce()));
      case INTRODUCED -> new RollbackMessage.Introduced(in.getIntroduced());
      case CHALLENGE -> challenge(in.getChallenge());
      case RESPONSE -> new RollbackMessage.Response(mark(in.getResponse()));
      case ID_IN_USE -> idInUse(in.getIdInUse());
      case KIND_NOT_SET -> throw unknownKind("rollback message");
    };
  }

  private static RollbackProto.Mark.Builder encode(Mark mark) {
    return RollbackProto.Mark.newBuilder().setToken(mark.token()).setCommits(mark.commits());
  }

  private static RollbackMessage challenge(RollbackProto.Challenge in) {
    return new RollbackMessage.Challenge(
        mark(in.getOwn()), in.hasRemembered() ? mark(in.getRemembered()) : null);
  }

  private static RollbackMessage idInUse(RollbackProto.IdInUse in) {
    return new RollbackMessage.IdInUse(mark(in.getRefused()), in.getAddress());
  }

  private static Mark mark(RollbackProto.Mark in) {
    return new Mark(in.getToken(), in.getCommits());
  }
}
