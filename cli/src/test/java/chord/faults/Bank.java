package chord.faults;

import static org.assertj.core.api.Assertions.assertThat;

import chord.client.ChordClient;
import chord.client.Items;
import chord.client.OptimisticTransaction;
import chord.client.Outcome;
import chord.client.Transaction;
import chord.proto.v1.CreateTableRequest;
import chord.proto.v1.KeyAttribute;
import chord.proto.v1.OperationResult;
import chord.proto.v1.TransactResponse;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/**
 * Transfers between accounts, of which half are plain keys and half are items. Every audit must
 * find the same total. Each transfer also counts itself, which shows one that is lost or repeated.
 */
final class Bank {
  private static final String TABLE = "accounts";
  private static final int ACCOUNTS = 8;
  private static final long OPENING_BALANCE = 100;
  private static final List<String> TELLERS = List.of("teller-1", "teller-2", "teller-3");

  private final Progress transfers = new Progress();
  private final Progress audits = new Progress();
  private final AtomicLong unknown = new AtomicLong();
  private final AtomicLong refused = new AtomicLong();

  Bank(ChordClient client) {
    CreateTableRequest.Builder table = CreateTableRequest.newBuilder().setTable(TABLE);
    table.setPartitionKey(KeyAttribute.newBuilder().setName("name"));
    client.tables().create(table.build()).orThrow();
    client
        .atomically(
            txn -> {
              IntStream.range(0, ACCOUNTS).forEach(i -> write(txn, i, OPENING_BALANCE));
              TELLERS.forEach(teller -> txn.put(teller, "0"));
              return true;
            })
        .orThrow();
  }

  List<Workload.Job> jobs() {
    return List.of(
        (client, random) -> transfer(client, random, TELLERS.get(0)),
        (client, random) -> transfer(client, random, TELLERS.get(1)),
        (client, random) -> transfer(client, random, TELLERS.get(2)),
        (client, random) -> audit(client));
  }

  /** For when the ring has healed. */
  void check(ChordClient client) {
    System.out.printf(
        "transfers: %s, %s refused, %s unknown; audits: %s%n", transfers, refused, unknown, audits);
    assertThat(transfers.count()).as("transfers under faults").isPositive();
    assertThat(audits.count()).as("audits under faults").isPositive();
    assertThat(audit(client)).as("the last audit").isInstanceOf(Outcome.Ok.class);
    long counted =
        TELLERS.stream()
            .map(teller -> client.get(teller).orThrow().getValue().toStringUtf8())
            .mapToLong(Long::parseLong)
            .sum();
    assertThat(counted)
        .as("transfers that took effect")
        .isBetween(transfers.count(), transfers.count() + unknown.get());
  }

  private void transfer(ChordClient client, Random random, String teller) {
    int from = random.nextInt(ACCOUNTS);
    int to = (from + random.nextInt(1, ACCOUNTS)) % ACCOUNTS;
    long amount = random.nextInt(1, 20);
    Outcome<?> outcome =
        random.nextBoolean()
            ? client.transact(
                add(add(new Transaction(), from, -amount), to, amount).increment(teller, 1))
            : client.atomically(
                txn -> {
                  write(txn, from, read(txn, from) - amount);
                  write(txn, to, read(txn, to) + amount);
                  long done = Long.parseLong(txn.get(teller).orElseThrow());
                  txn.put(teller, String.valueOf(done + 1));
                  return true;
                });
    assertThat(outcome).isNotInstanceOfAny(Outcome.Invalid.class, Outcome.NotFound.class);
    if (outcome instanceof Outcome.Ok) {
      transfers.note();
    } else {
      (outcome instanceof Outcome.Unknown ? unknown : refused).incrementAndGet();
    }
  }

  private Outcome<TransactResponse> audit(ChordClient client) {
    Transaction all = new Transaction();
    for (int i = 0; i < ACCOUNTS; i++) {
      all = isItem(i) ? all.getItem(TABLE, Items.key(name(i))) : all.get(name(i));
    }
    Outcome<TransactResponse> outcome = client.transact(all);
    if (!(outcome instanceof Outcome.Unavailable)) {
      List<Long> balances = outcome.orThrow().getResultsList().stream().map(Bank::balance).toList();
      assertThat(balances.stream().mapToLong(Long::longValue).sum())
          .as("the total of %s", balances)
          .isEqualTo(ACCOUNTS * OPENING_BALANCE);
      audits.note();
    }
    return outcome;
  }

  private static Transaction add(Transaction txn, int account, long amount) {
    return isItem(account)
        ? txn.updateItem(TABLE, Items.key(name(account)), Items.attribute("balance").add(amount))
        : txn.increment(name(account), amount);
  }

  private static long read(OptimisticTransaction txn, int account) {
    return isItem(account)
        ? balance(txn.getItem(TABLE, Items.key(name(account))).orElseThrow())
        : Long.parseLong(txn.get(name(account)).orElseThrow());
  }

  private static void write(OptimisticTransaction txn, int account, long balance) {
    if (isItem(account)) {
      txn.putItem(TABLE, Map.of("name", name(account), "balance", balance));
    } else {
      txn.put(name(account), String.valueOf(balance));
    }
  }

  private static long balance(OperationResult account) {
    return account.hasItem()
        ? balance(Items.toJava(account.getItem()))
        : Long.parseLong(account.getValue().toStringUtf8());
  }

  private static long balance(Map<String, ?> item) {
    return ((BigDecimal) item.get("balance")).longValueExact();
  }

  private static boolean isItem(int account) {
    return account % 2 == 0;
  }

  private static String name(int account) {
    return "account-" + account;
  }
}
