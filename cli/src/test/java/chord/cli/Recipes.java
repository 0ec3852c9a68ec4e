package chord.cli;

import chord.client.ChordClient;
import chord.client.Election;
import chord.client.Items;
import chord.client.Lease;
import chord.client.Outcome;
import chord.client.Transaction;
import chord.client.WatchEvent;
import chord.client.WatchHandle;
import com.google.protobuf.ByteString;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;

/** The Java code of docs/recipes.md. {@link RecipesTest} runs it, and holds the page to it. */
final class Recipes {
  private final ChordClient chord;

  Recipes(ChordClient chord) {
    this.chord = chord;
  }

  boolean transfer(String id, String from, String to, long amount) {
    var balance = Items.attribute("balance");
    var outcome =
        chord.transact(
            new Transaction()
                .updateItem("accounts", Items.key(from), balance.add(-amount))
                .onlyIf(balance.atLeast(amount))
                .updateItem("accounts", Items.key(to), balance.add(amount))
                .token(id));
    if (outcome instanceof Outcome.Mismatch) {
      return false; // too little money, and nothing was written
    }
    outcome.orThrow();
    return true;
  }

  boolean allow(String user, int limit, Duration window) {
    return chord.increment("rate/" + user, 1, window).orThrow().getValue() <= limit;
  }

  WatchHandle follow(String key, String fallback, AtomicReference<String> setting) {
    return chord
        .async()
        .watch(
            ByteString.copyFromUtf8(key),
            event -> {
              if (event instanceof WatchEvent.KeyChanged change) {
                var found = change.found();
                setting.set(found == null ? fallback : found.getValue().toStringUtf8());
              }
            });
  }

  void announce(String service, String address, Duration ttl) {
    double until = Instant.now().plus(ttl).toEpochMilli() / 1000.0;
    var item = Map.of("service", service, "address", address, "until", until);
    chord.tables().put("services", item).orThrow();
  }

  WatchHandle discover(String service, Set<String> addresses) {
    return chord
        .async()
        .tables()
        .watch(
            "services",
            Items.key(service),
            event -> {
              if (event instanceof WatchEvent.ItemChanged change) {
                String address = change.key().getSort().getStringValue();
                if (change.found() == null) {
                  addresses.remove(address);
                } else {
                  addresses.add(address);
                }
              }
            });
  }

  void lead(String address) throws InterruptedException {
    Election election = chord.locks().election("scheduler", Duration.ofSeconds(10));
    while (true) {
      try (Lease lease = election.campaign(address).orThrow()) {
        while (lease.isHeld()) {
          // Commits only while this candidate leads.
          chord.transact(lease.guard().put("schedule", "planned by " + address));
          Thread.sleep(1000);
        }
      }
    }
  }

  String leader() {
    return chord.locks().holder("scheduler").orThrow().label();
  }
}
