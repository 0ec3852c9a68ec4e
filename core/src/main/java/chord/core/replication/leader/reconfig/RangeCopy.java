package chord.core.replication.leader.reconfig;

import chord.core.Settings;
import chord.core.id.Peer;
import chord.core.port.Scheduler;
import chord.core.replication.Key;
import chord.core.replication.Span;
import chord.core.replication.leader.quorum.Leadership;
import chord.core.replication.leader.quorum.LedRange;
import chord.core.replication.leader.quorum.MemberHealth;
import chord.core.replication.leader.quorum.RepairBacklog;
import chord.core.replication.leader.quorum.Rounds;
import chord.core.replication.leader.register.PageRead;
import chord.core.replication.leader.register.QuorumPage;
import chord.core.replication.leader.register.Registers;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Brings every key of a led range, tombstones too, onto a quorum and onto the named members. A
 * newcomer gets most by {@link BulkCopy}. For the rest a <em>sweep</em> reads a page of keys and
 * stamps, and settles each key that is not there yet.
 */
public final class RangeCopy {
  /**
   * The copy that a move needs.
   *
   * @param isNewTerm whether the move has just installed the joint group, and not found it
   * @param leaving members that take part though no quorum may need them, since a leaving node
   *     waits only for as long as it sees its moves go on
   */
  record Job(LedRange joint, boolean isNewTerm, List<Peer> leaving) {}

  /** A page that fails is tried this often, half a probe timeout apart, before all is given up. */
  private static final int ATTEMPTS = 4;

  private final Rounds rounds;
  private final PageRead pages;
  private final Registers registers;
  private final Leadership leadership;
  private final MemberHealth health;
  private final RepairBacklog backlog;
  private final CopyPace pace;
  private final Scheduler scheduler;
  private final Settings settings;

  public RangeCopy(
      Rounds rounds,
      PageRead pages,
      Registers registers,
      Leadership leadership,
      MemberHealth health,
      RepairBacklog backlog,
      CopyPace pace,
      Scheduler scheduler,
      Settings settings) {
    this.rounds = rounds;
    this.pages = pages;
    this.registers = registers;
    this.leadership = leadership;
    this.health = health;
    this.backlog = backlog;
    this.pace = pace;
    this.scheduler = scheduler;
    this.settings = settings;
  }

  /**
   * Copies every page to a quorum with the group's newcomer, all under one term. Hands over what
   * that has repaired on the way.
   */
  void all(Job job, Consumer<RepairByMove> then, Runnable failed) {
    RepairByMove repair = new RepairByMove(job, backlog, registers.intents());
    new Pass(job, repair, () -> then.accept(repair), failed).start();
  }

  /** Sweeps one page, and hands it over as it was read. */
  void page(LedRange led, List<Peer> to, Span span, Consumer<QuorumPage> then, Runnable failed) {
    Consumer<QuorumPage> settle =
        page -> {
          List<Key> keys = page.unsettled(holders -> led.group().isQuorum(holders, to));
          registers.settleAll(led, keys, to, record -> {}, () -> then.accept(page), failed);
        };
    pages.readKeys(led, span, to, settle, failed);
  }

  /** One run over a range. */
  private final class Pass {
    private final LedRange led;
    private final List<Peer> newcomers;
    private final @Nullable BulkCopy bulk;
    private final List<Peer> leaving;
    private final RepairByMove repair;
    private final Runnable then;
    private final Runnable failed;

    Pass(Job job, RepairByMove repair, Runnable then, Runnable failed) {
      this.led = job.joint();
      this.newcomers = led.group().newcomers();
      this.bulk =
          newcomers.size() == 1 ? new BulkCopy(led, newcomers.get(0), rounds, pages, health) : null;
      this.leaving = job.leaving();
      this.repair = repair;
      this.then = then;
      this.failed = failed;
    }

    void start() {
      from(Key.firstAt(led.range().first()), 1);
    }

    private void from(Key from, int attempt) {
      if (!leadership.holds(led) || !health.full(newcomers).isEmpty()) {
        failed.run();
        return;
      }
      Consumer<Runnable> inTurn = pace.page();
      Consumer<@Nullable Key> goOn =
          next -> {
            if (next == null) {
              then.run();
            } else {
              inTurn.accept(() -> from(next, 1));
            }
          };
      Runnable retry = () -> retry(from, attempt);
      Span rest = Span.restOf(led.range(), from, settings);
      if (bulk == null) {
        repair.giveUpFrom(from.point());
        sweep(rest, null, goOn, retry);
        return;
      }
      Consumer<BulkCopy.Copied> onCopied =
          copied -> {
            repair.onPage(copied);
            if (copied.settled()) {
              goOn.accept(copied.next());
            } else {
              sweep(copied.span(), copied.next(), goOn, retry);
            }
          };
      List<Peer> alsoAsked = new ArrayList<>(attempt == 1 ? leaving : List.of());
      if (repair.isComparing()) {
        alsoAsked.addAll(led.group().next());
      }
      bulk.page(pace.resize(rest), alsoAsked, onCopied, retry);
    }

    /** Hands over where to go on from, which is {@code beyond} if the page has all of the span. */
    private void sweep(
        Span span, @Nullable Key beyond, Consumer<@Nullable Key> goOn, Runnable retry) {
      page(led, newcomers, span, p -> goOn.accept(p.next() == null ? beyond : p.next()), retry);
    }

    /** Waiting is worth it only while clients can be served meanwhile. */
    private void retry(Key from, int attempt) {
      // So that a member which no quorum needs does not fail the page again.
      repair.giveUpFrom(from.point());
      if (attempt < ATTEMPTS && health.hasQuorum(led.group())) {
        scheduler.after(settings.probeTimeout().dividedBy(2), () -> from(from, attempt + 1));
      } else {
        failed.run();
      }
    }
  }
}
