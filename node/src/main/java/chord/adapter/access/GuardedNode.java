package chord.adapter.access;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import chord.adapter.wire.Fingerprints;
import chord.core.ap.ApRequest;
import chord.core.id.Bytes;
import chord.core.node.Node;
import chord.core.replication.Command;
import chord.core.replication.CommandOutcome;
import chord.core.replication.NameSpan;
import chord.core.replication.Recipient;
import chord.core.table.ItemPlace;
import chord.core.table.TableOutcome;
import chord.core.table.TableRequest;
import chord.core.transaction.Transaction;
import chord.core.usage.Usage;
import chord.core.user.Rights;
import chord.core.watch.Watch;
import chord.core.watch.WatchTarget;
import chord.core.watch.Watcher;
import chord.proto.HostPort;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A node as one caller may use it. Each request is checked before the core sees it. One that lacks
 * a right is logged, and ends as {@link Denied} or {@link TableOutcome.Denied}. As with a {@link
 * Node}, no callback runs inline.
 */
public final class GuardedNode {
  private final Guard guard;
  private final Principal who;
  private final @Nullable SocketAddress from;

  GuardedNode(Guard guard, Principal who, @Nullable SocketAddress from) {
    this.guard = guard;
    this.who = who;
    this.from = from;
  }

  public void execute(Command command, Duration timeout, Consumer<CommandOutcome> done) {
    execute(command, timeout, Recipient.ANY, done);
  }

  /** A listing has only what the caller may read. */
  public void execute(
      Command command, Duration timeout, Recipient recipient, Consumer<CommandOutcome> done) {
    Rights rights = rights();
    String denial = denial(rights, command, RightsCheck::lacking);
    if (denial != null) {
      guard.scheduler.execute(() -> done.accept(new Denied(denial)));
    } else if (isLimited(rights) && command.fetches() == Command.Fetches.PAGE) {
      listings(rights, timeout).list(command, recipient, done);
    } else {
      guard.node().execute(command, timeout, recipient, done);
    }
  }

  /** The page has only keys that the caller may read, and its end names no other. */
  public void list(NameSpan span, Duration timeout, Consumer<CommandOutcome> done) {
    Rights rights = rights();
    String denial = denial(rights, span.prefix(), RightsCheck::toList);
    if (denial != null) {
      guard.scheduler.execute(() -> done.accept(new Denied(denial)));
    } else if (isLimited(rights)) {
      new ReadableNames(guard.node(), guard.scheduler, requireNonNull(rights), span, timeout, done)
          .start();
    } else {
      guard.node().list(span, timeout, done);
    }
  }

  /** Each user has tokens of its own, so that none can get at another's results. */
  public void execute(
      Transaction transaction,
      Duration timeout,
      Recipient recipient,
      Consumer<CommandOutcome> done) {
    String denial = denial(rights(), transaction, RightsCheck::lacking);
    if (denial != null) {
      guard.scheduler.execute(() -> done.accept(new Denied(denial)));
    } else {
      guard.node().execute(withOwnToken(transaction), timeout, recipient, done);
    }
  }

  public void execute(
      ApRequest request, Duration timeout, Recipient recipient, Consumer<CommandOutcome> done) {
    String denial = denial(rights(), request, RightsCheck::lacking);
    if (denial != null) {
      guard.scheduler.execute(() -> done.accept(new Denied(denial)));
    } else {
      guard.node().execute(request, timeout, recipient, done);
    }
  }

  /** A list has only the tables that the caller may see. A change of a definition is logged. */
  public void execute(TableRequest request, Duration timeout, Consumer<TableOutcome> done) {
    Rights rights = rights();
    String denial = denial(rights, request, RightsCheck::lacking);
    if (denial != null) {
      guard.scheduler.execute(() -> done.accept(new TableOutcome.Denied(denial)));
    } else if (isLimited(rights) && request instanceof TableRequest.ListTables list) {
      listings(rights, timeout).listTables(list, done);
    } else if (request.changesDefinition()) {
      String change = TableChanges.describe((TableRequest.OfTable) request);
      Consumer<TableOutcome> log = outcome -> logChange(change, TableChanges.resultOf(outcome));
      guard.node().execute(request, timeout, log.andThen(done));
    } else {
      guard.node().execute(request, timeout, done);
    }
  }

  /** Where the request's item lies; null if the node does not know, or the caller lacks a right. */
  public @Nullable ItemPlace placeOf(TableRequest.OfItem request) {
    Rights rights = rights();
    boolean allowed =
        rights != null && (!isLimited(rights) || RightsCheck.lacking(rights, request) == null);
    return allowed ? guard.node().placeOf(request) : null;
  }

  /**
   * Starts a watch, or else gives {@code denied} the reason, inline, and returns null. Whoever
   * keeps it must cancel it once the caller is {@linkplain #checkAdmitted shut out}.
   */
  public @Nullable Watch watch(WatchTarget target, Watcher watcher, Consumer<String> denied) {
    String denial = denial(rights(), target, RightsCheck::lacking);
    if (denial != null) {
      denied.accept(denial);
      return null;
    }
    return guard.node().watch(target, watcher);
  }

  /**
   * Checks a request without making it, so that a batch can be refused before any of it is done.
   * This and the other checks give the reason, which they have logged, or null if all is well.
   */
  public @Nullable String check(Command command) {
    return denial(rights(), command, RightsCheck::lacking);
  }

  public @Nullable String check(TableRequest request) {
    return denial(rights(), request, RightsCheck::lacking);
  }

  /** For leaving out of a request what the caller did not need. Logs nothing. */
  public boolean mayReadTable(String table) {
    Rights rights = rights();
    return rights != null && rights.mayReadTable(table);
  }

  /** Checks that the caller may do anything at all, as a removed user may not. */
  public @Nullable String checkAdmitted() {
    return rights() == null ? deny(who.whyShutOut()) : null;
  }

  /** Checks that the caller may make a call that is only for admins. Needs no open guard. */
  public @Nullable String checkAdmin(String call) {
    return isAdmin()
        ? null
        : deny(who + " may not call " + call + ": that needs a node's certificate");
  }

  /** The node itself, for a caller that has passed {@link #checkAdmin}. */
  public Node asAdmin() {
    if (!isAdmin()) {
      throw new IllegalStateException(who + " has reached a call that is only for admins");
    }
    return guard.node();
  }

  public Principal caller() {
    return who;
  }

  /** The ring's sizes and heat as they are now, of only what the caller may read. */
  public void usage(Consumer<Usage> done) {
    guard.node().usage().ofRing(visible(done));
  }

  /** The same from a recent survey, which is quick but may be out of date. */
  public void recentUsage(Consumer<Usage> done) {
    guard.node().usage().recent(visible(done));
  }

  private Consumer<Usage> visible(Consumer<Usage> done) {
    return usage -> done.accept(VisibleUsage.of(usage, requireNonNullElse(rights(), Rights.NONE)));
  }

  /** What every admitted caller may know. */
  public RingLayout ring() {
    return guard.ring();
  }

  /** Logs a refusal, such as a protocol's own for a bad signature, and returns the reason. */
  public String deny(String reason) {
    guard.log.denied(who, address(), reason);
    return reason;
  }

  /** Logs a change that this caller has asked for, in words such as {@code drop table "t"}. */
  public void logChange(String change, AuditLog.Result result) {
    guard.log.changed(who, address(), change, result);
  }

  private boolean isAdmin() {
    return who == Principal.Unlisted.ADMIN || who == Principal.Unlisted.PLAINTEXT;
  }

  private @Nullable Rights rights() {
    return who.rightsIn(guard.users());
  }

  /** Only a caller that is no user has this very object, and so pays for no check. */
  @SuppressWarnings("ReferenceEquality")
  private static boolean isLimited(@Nullable Rights rights) {
    return rights != Rights.ALL;
  }

  private <T> @Nullable String denial(
      @Nullable Rights rights, T request, BiFunction<Rights, T, @Nullable String> check) {
    if (rights == null) {
      return deny(who.whyShutOut());
    }
    String lacking = isLimited(rights) ? check.apply(rights, request) : null;
    return lacking == null ? null : denyFor(lacking);
  }

  private String denyFor(String lacking) {
    return deny(who + " may not " + lacking);
  }

  private Listings listings(@Nullable Rights rights, Duration timeout) {
    return new Listings(
        guard.node(), guard.scheduler, requireNonNull(rights), timeout, this::denyFor);
  }

  private Transaction withOwnToken(Transaction transaction) {
    Transaction.Token token = transaction.token();
    if (token == null || !(who instanceof Principal.Authenticated user)) {
      return transaction;
    }
    MessageDigest digest = Fingerprints.newDigest();
    digest.update(Bytes.utf8(user.accessKey() + "/").unwrap());
    byte[] name = digest.digest(token.name().unwrap());
    return new Transaction(transaction.operations(), token.renamed(name));
  }

  private String address() {
    return from instanceof InetSocketAddress socket
        ? new HostPort(socket.getHostString(), socket.getPort()).toString()
        : "an unknown address";
  }
}
