package io.holdfast.faults;

import static io.holdfast.internal.concurrent.Futures.forget;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.DistributedLock;
import io.holdfast.LockHandle;
import io.holdfast.LockLostException;
import io.holdfast.LockManager;
import io.holdfast.testing.ChildJvm;
import io.holdfast.testing.Kind;
import io.holdfast.testing.Rig;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A JVM with lock managers of its own, for a test to kill or freeze. */
final class OtherNode {
  private final ChildJvm jvm;

  /** Uses the rig's settings, kind and lock name. */
  OtherNode(Rig rig, String... changes) {
    List<String> arguments = new ArrayList<>(List.of(rig.kind().name(), rig.name()));
    rig.settings(changes).forEach((key, value) -> arguments.addAll(List.of(key, value)));
    jvm = rig.closeLater(ChildJvm.start(OtherNode.class, arguments.toArray(String[]::new)));
  }

  ChildJvm jvm() {
    return jvm;
  }

  /** Takes the lock, and returns the token. */
  long hold() throws InterruptedException {
    return Long.parseLong(jvm.ask("hold"));
  }

  /** Has each of this many managers join the queue twice. */
  void queue(int managers) throws InterruptedException {
    for (int n = 0; n < managers; n++) {
      assertThat(jvm.ask("queue")).isEqualTo("asked");
    }
  }

  public static void main(String[] arguments) throws Exception {
    Kind kind = Kind.valueOf(arguments[0]);
    String name = arguments[1];
    Map<String, String> settings = new HashMap<>();
    for (int i = 2; i < arguments.length; i += 2) {
      settings.put(arguments[i], arguments[i + 1]);
    }
    BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    LockHandle handle = null;
    for (String command = commands.readLine(); command != null; command = commands.readLine()) {
      switch (command) {
        case "hold" -> {
          handle = kind.of(LockManager.create(settings), name).acquire(ofMinutes(1));
          System.out.println(handle.token(name));
        }
        case "queue" -> {
          DistributedLock lock = kind.of(LockManager.create(settings), name);
          forget(lock.acquireAsync(ofMinutes(1)));
          forget(lock.acquireAsync(ofMinutes(1)));
          System.out.println("asked");
        }
        case "check" -> System.out.println(handle.isValid() + " " + close(handle));
        default -> throw new IllegalArgumentException(command);
      }
    }
  }

  private static String close(LockHandle handle) {
    try {
      handle.close();
      return "released";
    } catch (LockLostException e) {
      return "lost";
    }
  }
}
