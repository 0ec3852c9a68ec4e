package chord.adapter.peer;

import static chord.adapter.peer.Codecs.EMPTY;
import static chord.adapter.peer.Codecs.each;
import static chord.adapter.peer.Codecs.unknownKind;

import chord.core.node.Load;
import chord.core.node.NodeMessage;
import chord.core.replication.leader.Leader.Led;
import chord.core.ring.Table;
import chord.proto.peer.v1.NodeProto;
import java.util.List;

/** The messages of a survey and of a recovery. */
final class NodeCodec {
  private NodeCodec() {}

  static NodeProto.NodeMessage encode(NodeMessage message) {
    var out = NodeProto.NodeMessage.newBuilder();
    if (message instanceof NodeMessage.Inspect) {
      out.setInspect(EMPTY);
    } else if (message instanceof NodeMessage.Report m) {
      out.setReport(encodeReport(m));
    } else if (message instanceof NodeMessage.Bar m) {
      out.setBar(RpcCodec.encode(m.state()));
    } else if (message instanceof NodeMessage.Handed m) {
      out.setHanded(
          NodeProto.Handed.newBuilder()
              .addAllPledges(GroupCodec.encodePledges(m.pledges()).getPledgesList())
              .addAllKnown(each(m.known(), IdCodec::encode))
              .setState(RpcCodec.encode(m.state()))
              .addAllSetAside(each(m.setAside(), NodeCodec::encodeSetAside)));
    } else if (message instanceof NodeMessage.ScanSetAside m) {
      out.setScanSetAside(
          NodeProto.ScanSetAside.newBuilder()
              .setIndex(m.index())
              .setWindow(RecordCodec.encode(m.window())));
    } else {
      throw unknownKind("node message");
    }
    return out.build();
  }

  static NodeMessage decode(NodeProto.NodeMessage in) {
    return switch (in.getKindCase()) {
      case INSPECT -> new NodeMessage.Inspect();
      case REPORT -> report(in.getReport());
      case BAR -> new NodeMessage.Bar(RpcCodec.recoveryState(in.getBar()));
      case HANDED ->
          new NodeMessage.Handed(
              GroupCodec.pledges(in.getHanded().getPledgesList()),
              each(in.getHanded().getKnownList(), IdCodec::peer),
              RpcCodec.recoveryState(in.getHanded().getState()),
              each(in.getHanded().getSetAsideList(), NodeCodec::setAside));
      case SCAN_SET_ASIDE ->
          new NodeMessage.ScanSetAside(
              in.getScanSetAside().getIndex(),
              RecordCodec.window(in.getScanSetAside().getWindow()));
      case KIND_NOT_SET -> throw unknownKind("node message");
    };
  }

  private static NodeProto.SetAside encodeSetAside(NodeMessage.SetAside store) {
    var out =
        NodeProto.SetAside.newBuilder()
            .setIndex(store.index())
            .setHighestBallot(store.highestBallot());
    return (store.former() == null ? out : out.setFormer(IdCodec.encode(store.former()))).build();
  }

  private static NodeMessage.SetAside setAside(NodeProto.SetAside in) {
    return new NodeMessage.SetAside(
        in.getIndex(), in.hasFormer() ? IdCodec.peer(in.getFormer()) : null, in.getHighestBallot());
  }

  private static NodeProto.Report.Builder encodeReport(NodeMessage.Report report) {
    return NodeProto.Report.newBuilder()
        .setPeer(IdCodec.encode(report.peer()))
        .setStanding(GroupCodec.encode(report.standing()))
        .addAllTables(each(report.tables(), NodeCodec::encodeTable))
        .addAllAttached(each(report.attached(), IdCodec::encode))
        .addAllLed(each(report.led(), NodeCodec::encodeLed))
        .addAllHeld(GroupCodec.encodeGroups(report.held()))
        .addAllWarnings(report.warnings())
        .setLoad(encodeLoad(report.load()));
  }

  private static NodeProto.Load.Builder encodeLoad(Load load) {
    return NodeProto.Load.newBuilder()
        .setRequests(load.requests())
        .setLeading(load.leading())
        .setStoring(load.storing())
        .setCalls(load.calls())
        .setCommandsLed(load.commandsLed())
        .setCacheHits(load.cacheHits())
        .setCacheMisses(load.cacheMisses())
        .setDiskStalled(load.diskStalled());
  }

  private static NodeProto.Table encodeTable(Table table) {
    return NodeProto.Table.newBuilder()
        .setPosition(IdCodec.encode(table.position()))
        .setPredecessor(IdCodec.encode(table.predecessor()))
        .addAllSuccessors(each(table.successors(), IdCodec::encode))
        .addAllFingers(each(table.fingers(), IdCodec::encode))
        .build();
  }

  private static NodeProto.Led encodeLed(Led led) {
    return NodeProto.Led.newBuilder()
        .setRange(IdCodec.encode(led.range()))
        .setGroup(GroupCodec.encode(led.group()))
        .setLagging(led.lagging())
        .build();
  }

  private static NodeMessage.Report report(NodeProto.Report in) {
    return new NodeMessage.Report(
        IdCodec.peer(in.getPeer()),
        GroupCodec.standing(in.getStanding()),
        each(in.getTablesList(), NodeCodec::table),
        each(in.getAttachedList(), IdCodec::peer),
        each(in.getLedList(), NodeCodec::led),
        GroupCodec.groups(in.getHeldList()),
        List.copyOf(in.getWarningsList()),
        load(in.getLoad()));
  }

  private static Load load(NodeProto.Load in) {
    return new Load(
        in.getRequests(),
        in.getLeading(),
        in.getStoring(),
        in.getCalls(),
        in.getCommandsLed(),
        in.getCacheHits(),
        in.getCacheMisses(),
        in.getDiskStalled());
  }

  private static Table table(NodeProto.Table in) {
    return new Table(
        IdCodec.position(in.getPosition()),
        IdCodec.position(in.getPredecessor()),
        each(in.getSuccessorsList(), IdCodec::position),
        each(in.getFingersList(), IdCodec::position));
  }

  private static Led led(NodeProto.Led in) {
    return new Led(IdCodec.range(in.getRange()), GroupCodec.group(in.getGroup()), in.getLagging());
  }
}
