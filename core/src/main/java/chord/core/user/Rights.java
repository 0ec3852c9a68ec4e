package chord.core.user;

import chord.core.id.Bytes;
import chord.core.table.TableLimits;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a user may read and write. Rights only add up, and neither kind implies the other. The
 * checks allocate nothing, since every request of a user makes one.
 *
 * @param read prefixes of plain keys; the empty one covers all. A prefix also covers the keys of
 *     each lock whose name starts with it
 * @param readTables patterns of table names, in which {@code *} stands for any run of characters
 */
public record Rights(
    List<Bytes> read, List<Bytes> write, List<String> readTables, List<String> writeTables) {
  public static final Rights NONE = new Rights(List.of(), List.of(), List.of(), List.of());
  public static final Rights ALL =
      new Rights(List.of(Bytes.EMPTY), List.of(Bytes.EMPTY), List.of("*"), List.of("*"));

  /** The most prefixes and patterns that one user has. */
  public static final int MOST = 100;

  /** The longest plain key. */
  private static final int PREFIX_BYTES = 1024;

  /** Clients keep a lock in the keys {@code chord-lock/PART/NAME}. */
  private static final Bytes LOCKS = Bytes.utf8("chord-lock/");

  private static final Pattern TABLE_PATTERN =
      Pattern.compile("[A-Za-z0-9_.*-]{1," + TableLimits.NAME_BYTES + "}");

  public Rights {
    read = List.copyOf(read);
    write = List.copyOf(write);
    readTables = List.copyOf(readTables);
    writeTables = List.copyOf(writeTables);
  }

  public boolean mayRead(Bytes key) {
    return coversKey(read, key);
  }

  public boolean mayWrite(Bytes key) {
    return coversKey(write, key);
  }

  /** Whether every key that starts with the prefix may be read. */
  public boolean mayReadAll(Bytes prefix) {
    return coversKey(read, prefix);
  }

  /** Whether every key that starts with the prefix may be written. */
  public boolean mayWriteAll(Bytes prefix) {
    return coversKey(write, prefix);
  }

  /** Whether a scan of the prefix could find anything that may be read. */
  public boolean mayReadSome(Bytes prefix) {
    return mayReadAll(prefix)
        || read.stream().anyMatch(granted -> granted.startsWith(prefix))
        || (!read.isEmpty() && prefix.startsWith(LOCKS));
  }

  /**
   * Prefixes that cover every readable key that starts with this one, in order. None starts with
   * another. That of the locks also covers keys that may not be read.
   */
  public List<Bytes> readableWithin(Bytes prefix) {
    if (read.isEmpty()) {
      return List.of();
    } else if (mayReadAll(prefix) || prefix.startsWith(LOCKS)) {
      return List.of(prefix);
    }
    List<Bytes> within = new ArrayList<>();
    for (Bytes next : Stream.concat(read.stream(), Stream.of(LOCKS)).sorted().toList()) {
      if (next.startsWith(prefix) && within.stream().noneMatch(next::startsWith)) {
        within.add(next);
      }
    }
    return within;
  }

  public boolean mayReadTable(String table) {
    return coversTable(readTables, table);
  }

  /** Whether the table's items may be written, and the table created, changed and dropped. */
  public boolean mayWriteTable(String table) {
    return coversTable(writeTables, table);
  }

  /** Whether the table may be listed and described. A writer needs its schema too. */
  public boolean maySeeTable(String table) {
    return mayReadTable(table) || mayWriteTable(table);
  }

  /** The limit that these rights break, in words. */
  public Optional<String> brokenRule() {
    if (read.size() + write.size() + readTables.size() + writeTables.size() > MOST) {
      return Optional.of("a user has at most " + MOST + " prefixes and table patterns");
    }
    if (Stream.concat(read.stream(), write.stream()).anyMatch(p -> p.size() > PREFIX_BYTES)) {
      return Optional.of("a prefix must be at most 1,024 bytes");
    }
    return Stream.concat(readTables.stream(), writeTables.stream())
            .allMatch(TABLE_PATTERN.asMatchPredicate())
        ? Optional.empty()
        : Optional.of(
            "a table pattern is 1 to %s ASCII letters, digits, '_', '-', '.' or '*'"
                .formatted(TableLimits.NAME_BYTES));
  }

  private static boolean coversKey(List<Bytes> prefixes, Bytes key) {
    int lockName = lockNameOffset(key);
    for (int i = 0; i < prefixes.size(); i++) {
      Bytes prefix = prefixes.get(i);
      if (key.startsWith(prefix) || (lockName > 0 && startsAt(key, lockName, prefix))) {
        return true;
      }
    }
    return false;
  }

  /** Where the lock's name starts in one of its keys; 0 for any other key. */
  private static int lockNameOffset(Bytes key) {
    if (key.startsWith(LOCKS)) {
      for (int i = LOCKS.size(); i < key.size(); i++) {
        if (key.unwrap()[i] == '/') {
          return i + 1;
        }
      }
    }
    return 0;
  }

  private static boolean startsAt(Bytes key, int from, Bytes prefix) {
    int to = from + prefix.size();
    return to <= key.size()
        && Arrays.equals(key.unwrap(), from, to, prefix.unwrap(), 0, prefix.size());
  }

  private static boolean coversTable(List<String> patterns, String table) {
    for (int i = 0; i < patterns.size(); i++) {
      if (matches(patterns.get(i), table)) {
        return true;
      }
    }
    return false;
  }

  /** Goes back only to the last star, so no pattern takes exponential time, as a regex could. */
  private static boolean matches(String pattern, String name) {
    int inPattern = 0;
    int inName = 0;
    int afterStar = -1;
    int starEnd = 0;
    while (inName < name.length()) {
      boolean more = inPattern < pattern.length();
      if (more && pattern.charAt(inPattern) == '*') {
        afterStar = ++inPattern;
        starEnd = inName;
      } else if (more && pattern.charAt(inPattern) == name.charAt(inName)) {
        inPattern++;
        inName++;
      } else if (afterStar >= 0) {
        inPattern = afterStar;
        inName = ++starEnd;
      } else {
        return false;
      }
    }
    while (inPattern < pattern.length() && pattern.charAt(inPattern) == '*') {
      inPattern++;
    }
    return inPattern == pattern.length();
  }
}
