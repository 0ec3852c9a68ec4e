package chord.adapter.memcached;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import chord.adapter.memcached.protocol.MemcachedRequest;
import chord.adapter.memcached.protocol.TimeSource;
import chord.core.port.Scheduler;
import chord.core.replication.Command;
import chord.core.replication.Command.Modify;
import chord.core.replication.Command.Update;
import chord.core.replication.CommandOutcome;
import chord.core.replication.CurrentValue;
import chord.core.replication.Edit;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.Stamp;
import chord.core.replication.Ttl;
import chord.core.replication.Value;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.embedded.EmbeddedChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The adapter without sockets or nodes. Its ring is a map, and answers only when it is told to. */
final class Rig implements Scheduler, TimeSource {
  record Call(Command command, Consumer<CommandOutcome> done) {}

  static final int MAX_CONNECTIONS = 64;

  private record Task(long due, Runnable work) {}

  boolean clocksDisagree;

  /** A client, which may stop reading. */
  final class Client extends ChannelOutboundHandlerAdapter {
    final EmbeddedChannel channel = new EmbeddedChannel(this);
    boolean reads = true;

    Client send(String text) {
      if (channel.isOpen()) {
        channel.writeInbound(Unpooled.wrappedBuffer(text.getBytes(ISO_8859_1)));
      }
      return this;
    }

    /** All that has come since the last time. */
    String received() {
      channel.flush();
      channel.runPendingTasks();
      StringBuilder text = new StringBuilder();
      for (ByteBuf bytes; (bytes = channel.readOutbound()) != null; bytes.release()) {
        text.append(bytes.toString(ISO_8859_1));
      }
      return text.toString();
    }

    String ask(String text) {
      send(text);
      settle();
      return received();
    }

    @Override
    public void flush(ChannelHandlerContext context) {
      if (reads) {
        context.flush();
      }
    }
  }

  final List<Call> calls = new ArrayList<>();
  final Map<Key, KeyRecord> records = new TreeMap<>();
  final MemcachedService service;

  private final List<Client> clients = new ArrayList<>();
  private final List<Task> tasks = new ArrayList<>();
  private long now = 1_800_000_000_000L;

  Rig(int itemLimit) {
    service =
        new MemcachedService(
            client ->
                new MemcachedBackend() {
                  @Override
                  public void execute(Command command, Consumer<CommandOutcome> done) {
                    calls.add(new Call(Ttl.resolve(command, now), done));
                  }

                  @Override
                  public @Nullable String check(MemcachedRequest.Scope scope) {
                    return null;
                  }
                },
            this,
            this,
            itemLimit,
            MemcachedService.LEAST_MEMORY,
            MAX_CONNECTIONS,
            bug -> {
              throw new AssertionError(bug);
            });
  }

  Client connect() {
    Client client = new Client();
    clients.add(client);
    service.accept(client.channel);
    return client;
  }

  /** The names of the keys whose commands are in flight. */
  List<String> inFlight() {
    return calls.stream().map(call -> call.command().key().name().toString()).toList();
  }

  void answer(int index) {
    answer(index, apply(calls.get(index).command()));
  }

  void answer(int index, CommandOutcome outcome) {
    calls.remove(index).done().accept(outcome);
    runTasks();
  }

  /** Answers the newest command first, until none is left. */
  void settle() {
    runTasks();
    while (!calls.isEmpty()) {
      answer(calls.size() - 1);
    }
  }

  void pass(int seconds) {
    for (int i = 0; i < seconds; i++) {
      passWithoutAnswers(1);
      settle();
    }
  }

  void passWithoutAnswers(int seconds) {
    now += 1000L * seconds;
    List<Task> due = tasks.stream().filter(task -> task.due() <= now).toList();
    tasks.removeAll(due);
    due.forEach(task -> task.work().run());
  }

  /** The version depends on the value alone, and so not on how commands were timed. */
  Stamp put(Key key, Value value) {
    Stamp version = new Stamp(Integer.toUnsignedLong(Objects.hashCode(value)));
    boolean gone =
        value == null || (value.expiresAt() != Value.FOREVER && value.expiresAt() <= now);
    records.put(key, new KeyRecord(key, version, version, gone ? null : value));
    return version;
  }

  long sharedBytes() {
    return service.budget.shared();
  }

  void hangUp() {
    clients.forEach(client -> client.channel.finishAndReleaseAll());
  }

  private void runTasks() {
    while (clients.stream().anyMatch(client -> client.channel.hasPendingTasks())) {
      clients.forEach(client -> client.channel.runPendingTasks());
    }
  }

  private CommandOutcome apply(Command command) {
    KeyRecord record = records.get(command.key());
    if (command instanceof Command.ListSpan) {
      return new CommandOutcome.Listing(List.copyOf(records.values()), null);
    } else if (command instanceof Update update) {
      return update.condition().holdsFor(record)
          ? new CommandOutcome.Written(put(update.key(), update.value()))
          : new CommandOutcome.Mismatch(CurrentValue.of(record, 0));
    } else if (command instanceof Modify modify
        && modify.edit().initial() != null
        && CommandOutcome.of(record) instanceof CommandOutcome.NotFound) {
      Value initial = modify.edit().initial();
      return new CommandOutcome.Edited(initial, put(modify.key(), initial), initial.expiresAt());
    } else if (!(command instanceof Modify)
        || CommandOutcome.of(record) instanceof CommandOutcome.NotFound) {
      return CommandOutcome.of(record);
    }
    Modify modify = (Modify) command;
    if (!modify.condition().holdsFor(record)) {
      return new CommandOutcome.Mismatch(CurrentValue.of(record, 0));
    } else if (!modify.edit().fits(record.value())) {
      return new CommandOutcome.Unfit();
    }
    Value edited = modify.edit().applyTo(record.value());
    Stamp version = put(modify.key(), edited);
    return modify.edit() instanceof Edit.Count || modify.edit() instanceof Edit.Touch
        ? new CommandOutcome.Edited(edited, version, record.value().expiresAt())
        : new CommandOutcome.Written(version);
  }

  @Override
  public long nanoTime() {
    return now * 1_000_000;
  }

  @Override
  public long wallMillis() {
    return now + Duration.ofDays(30).toMillis(); // Nothing may go by the machine's own clock.
  }

  @Override
  public OptionalLong now() {
    return OptionalLong.of(now);
  }

  @Override
  public boolean isDisputed() {
    return clocksDisagree;
  }

  @Override
  public void afterCheck(Runnable task) {
    task.run();
  }

  @Override
  public void execute(Runnable work) {
    after(Duration.ZERO, work);
  }

  @Override
  public Timer after(Duration delay, Runnable work) {
    Task task = new Task(now + delay.toMillis(), work);
    tasks.add(task);
    return () -> tasks.remove(task);
  }
}
