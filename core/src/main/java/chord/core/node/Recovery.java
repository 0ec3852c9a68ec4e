package chord.core.node;

import chord.core.Settings;
import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.node.NodeMessage.Report;
import chord.core.port.Message;
import chord.core.replication.NodeStatus;
import chord.core.replication.StuckRange;
import chord.core.replication.leader.Leader;
import chord.core.replication.leader.reconfig.SetAsideCopy;
import chord.core.rpc.RecoveryState;
import chord.core.rpc.Rpc;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Acts on the operator's word that some nodes are gone for good. Every remaining node must answer,
 * ban them and send its acceptor states. If any range has lost its majority, every node then stores
 * a floor for ballots, and each such range is rescued above it.
 */
public final class Recovery {
  /** How a recovery ended. */
  public sealed interface Result {}

  /**
   * What was done or, if it was not confirmed, would be. The ranges may have lost writes.
   *
   * @param setAside the nodes whose set-aside stores give their records to those ranges
   */
  public record Done(List<Peer> lost, List<StuckRange> ranges, List<Peer> setAside)
      implements Result {}

  /** The names do not fit the ring as it is. Nothing was changed. */
  public record Refused(String reason) implements Result {}

  /** It could not go on for now. What it did stands, and running it again is safe. */
  public record Interrupted(String reason, List<Peer> silent) implements Result {}

  private final Rpc rpc;
  private final Settings settings;
  private final Leader leader;
  private final Consumer<Result> done;
  private List<Peer> remaining = List.of();

  /** The node that gets the ranges with no copy left. Concurrent recoveries choose the same one. */
  private Optional<Peer> heir = Optional.empty();

  Recovery(Rpc rpc, Settings settings, Leader leader, Consumer<Result> done) {
    this.rpc = rpc;
    this.settings = settings;
    this.leader = leader;
    this.done = done;
  }

  void start(List<Peer> known, List<String> names, boolean confirmed) {
    findRemaining(known, census -> identify(names, census, confirmed));
  }

  /** Asks again while groups name members that no routing table does, such as leaving nodes. */
  private void findRemaining(List<Peer> candidates, Consumer<GroupCensus> then) {
    Consumer<GroupCensus> check =
        census -> {
          List<Peer> untried =
              census.possibleHolders().stream().filter(peer -> !peer.isAmong(candidates)).toList();
          if (untried.isEmpty()) {
            then.accept(census);
          } else {
            findRemaining(Stream.concat(candidates.stream(), untried.stream()).toList(), then);
          }
        };
    Consumer<List<Report>> surveyed =
        reports -> {
          remaining = reports.stream().map(Report::peer).toList();
          heir =
              reports.stream()
                  .filter(each -> each.status() != NodeStatus.LEAVING && !each.vnodes().isEmpty())
                  .map(Report::peer)
                  .min(Comparator.comparingLong(peer -> peer.id().bits()));
          collect(RecoveryState.NONE, check);
        };
    new Survey(rpc, settings, surveyed).start(candidates);
  }

  private void identify(List<String> names, GroupCensus census, boolean confirmed) {
    List<Peer> absent = census.everyoneAbsent().stream().map(rpc.addressBook()::freshest).toList();
    boolean anyKnown =
        names.stream()
            .anyMatch(name -> absent.stream().anyMatch(peer -> GroupCensus.names(name, peer)));
    List<Peer> lost = new ArrayList<>();
    for (String name : names) {
      // Where a new node has taken a lost one's address, the address means the lost one.
      List<Peer> named = absent.stream().filter(peer -> GroupCensus.names(name, peer)).toList();
      boolean alive = remaining.stream().anyMatch(peer -> GroupCensus.names(name, peer));
      if (named.isEmpty() && !alive && anyKnown && name.matches("\\p{XDigit}{16}")) {
        // An earlier attempt may have asked for this node, and all have forgotten it since.
        named = List.of(new Peer(new NodeId(HexFormat.fromHexDigitsToLong(name)), "unknown", 0));
      }
      if (named.isEmpty()) {
        done.accept(new Refused(name + (alive ? " still answers" : " is not a node of this ring")));
        return;
      }
      named.stream().filter(peer -> !peer.isAmong(lost)).forEachOrdered(lost::add);
    }
    if (!isAccountedFor(census, lost)) {
      return;
    }
    if (confirmed) {
      RecoveryState banning = census.state().banning(lost.stream().map(Peer::id).toList());
      collect(banning, banned -> prepare(banned, banning, lost));
    } else {
      done.accept(outcome(census, lost));
    }
  }

  /** Goes on to the rescue once every node has stored all that the latest census calls for. */
  private void prepare(GroupCensus census, RecoveryState stored, List<Peer> lost) {
    if (heir.isEmpty()) {
      interrupt("no remaining node is on the ring; start one with positions");
    } else if (isAccountedFor(census, lost)) {
      RecoveryState needed = census.stateForRescue();
      if (needed.revision() == stored.revision()) {
        rescue(census, heir.get(), lost);
      } else {
        collect(needed, next -> prepare(next, needed, lost));
      }
    }
  }

  private void rescue(GroupCensus census, Peer heir, List<Peer> lost) {
    List<SetAsideCopy> copies = new ArrayList<>();
    census
        .setAside()
        .forEach((keeper, stores) -> stores.forEach(store -> copies.add(copyAt(keeper, store))));
    leader.rescue(
        census.acceptorStates(),
        census.stuck(),
        heir,
        copies,
        () -> done.accept(outcome(census, lost)),
        () -> interrupt("a range changed, or a node stopped answering"));
  }

  private SetAsideCopy copyAt(Peer keeper, NodeMessage.SetAside store) {
    return new SetAsideCopy(
        store.former(),
        (window, then) -> {
          NodeMessage.ScanSetAside scan = new NodeMessage.ScanSetAside(store.index(), window);
          rpc.call(keeper, scan, settings.roundTimeout(), then, then);
        });
  }

  private void interrupt(String reason) {
    done.accept(new Interrupted(reason, List.of()));
  }

  private static Done outcome(GroupCensus census, List<Peer> lost) {
    return new Done(lost, census.stuck(), List.copyOf(census.setAside().keySet()));
  }

  /** A member that is only away may know a newer group, or hold writes that the others lack. */
  private boolean isAccountedFor(GroupCensus census, List<Peer> lost) {
    List<Peer> away =
        census.possibleHolders().stream()
            .filter(peer -> !peer.isAmong(lost) && !rpc.recoveries().isBanned(peer))
            .map(rpc.addressBook()::freshest)
            .distinct()
            .toList();
    if (!away.isEmpty()) {
      done.accept(
          new Interrupted(
              "every other node must answer, or be named as lost too; silent: " + away, away));
    }
    return away.isEmpty();
  }

  private void collect(RecoveryState toStore, Consumer<GroupCensus> then) {
    Broadcast.call(
        rpc,
        remaining,
        new NodeMessage.Ban(toStore),
        answers -> {
          GroupCensus census = new GroupCensus(remaining, toStore);
          for (Map.Entry<Peer, Message> answer : answers.entrySet()) {
            if (!(answer.getValue() instanceof NodeMessage.Handed handed)) {
              interrupt(answer.getKey() + " did not answer");
              return;
            }
            census.add(answer.getKey(), handed);
          }
          then.accept(census);
        });
  }
}
