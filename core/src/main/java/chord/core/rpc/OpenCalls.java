package chord.core.rpc;

import chord.core.rpc.Calls.Call;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The calls that wait for a reply, oldest first. Mostly there is only one, so the latest is kept
 * out of the map.
 */
final class OpenCalls {
  private final Map<Long, Call<?>> earlier = new LinkedHashMap<>();
  private @Nullable Call<?> latest;
  private int size;

  int size() {
    return size;
  }

  @Nullable Call<?> get(long id) {
    return latest != null && latest.id() == id ? latest : earlier.get(id);
  }

  void add(Call<?> call) {
    if (latest != null) {
      earlier.put(latest.id(), latest);
    }
    latest = call;
    count(call, 1);
  }

  /** Says whether the call was still open. */
  boolean remove(Call<?> call) {
    if (latest != null && latest.id() == call.id()) {
      latest = null;
    } else if (earlier.remove(call.id()) == null) {
      return false;
    }
    count(call, -1);
    return true;
  }

  /** A copy, which stays as it is while calls open and end. */
  Call<?>[] all() {
    Call<?>[] all = new Call<?>[size];
    if (latest == null || size > 1) {
      earlier.values().toArray(all);
    }
    if (latest != null) {
      all[size - 1] = latest;
    }
    return all;
  }

  private void count(Call<?> call, int change) {
    size += change;
    Contact contact = call.contact();
    if (contact != null) {
      contact.openCalls += change;
    }
  }
}
