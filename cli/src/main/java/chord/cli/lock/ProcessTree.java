package chord.cli.lock;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A command and all that it has started. A process whose parent ends is no longer anyone's
 * descendant. So this remembers those that it has seen, and on Linux also finds the members of the
 * command's session, if it has one of its own.
 */
final class ProcessTree {
  /** What /proc says of a process. */
  private record Status(boolean ended, long parent, long session) {}

  private final ProcessHandle command;

  /** Parents come before their children, so that a shell is stopped before it can start more. */
  private final Set<ProcessHandle> members = new LinkedHashSet<>();

  ProcessTree(ProcessHandle command) {
    this.command = command;
    members.add(command);
  }

  long pid() {
    return command.pid();
  }

  /** Looks again, and gives the processes that still run. */
  List<ProcessHandle> running() {
    Map<ProcessHandle, Status> all = new HashMap<>();
    ProcessHandle.allProcesses().forEach(process -> all.put(process, statusOf(process)));
    members.retainAll(all.keySet());
    Set<Long> pids = new LinkedHashSet<>(members.stream().map(ProcessHandle::pid).toList());
    int known;
    do {
      known = members.size();
      all.forEach(
          (process, status) -> {
            if (status.session() == command.pid() || pids.contains(status.parent())) {
              members.add(process);
              pids.add(process.pid());
            }
          });
    } while (members.size() > known);
    all.forEach(
        (process, status) -> {
          if (status.ended()) {
            members.remove(process);
          }
        });
    return List.copyOf(members);
  }

  /** Java calls a zombie alive, and in a container nothing may ever reap it. */
  private static Status statusOf(ProcessHandle process) {
    try {
      String stat = Files.readString(Path.of("/proc/" + process.pid() + "/stat"), ISO_8859_1);
      // After the name: state, parent, group, session. The 18th is the number of threads.
      String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", 19);
      boolean zombie = fields[0].equals("Z") && Long.parseLong(fields[17]) <= 1;
      return new Status(zombie, Long.parseLong(fields[1]), Long.parseLong(fields[3]));
    } catch (IOException | IndexOutOfBoundsException goneOrNotLinux) {
      long parent = process.parent().map(ProcessHandle::pid).orElse(-1L);
      return new Status(!process.isAlive(), parent, -1);
    }
  }
}
