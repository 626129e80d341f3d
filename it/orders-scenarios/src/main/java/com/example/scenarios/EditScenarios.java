package com.example.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import com.example.harness.Server;
import com.example.harness.Server.Reply;
import com.example.probes.Stage;
import io.holdfast.LockInfo;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** The service's edit lock, which is a reservation. */
public interface EditScenarios extends Scenarios {
  @Test
  default void onlyItsOwnKeyExtendsOrCancelsAnEdit() throws Exception {
    String sku = fleet().newArticle(0);
    String old = reserve(fleet().a, sku, "ann").body();
    assertThat(withKey(fleet().a, "DELETE", sku, old)).isEqualTo(204);
    assertThat(reserve(fleet().b, sku, "bob").status()).isEqualTo(200);

    for (String method : new String[] {"PUT", "DELETE"}) {
      assertThat(withKey(fleet().a, method, sku, old)).isEqualTo(410);
      assertThat(withKey(fleet().a, method, sku, "guess")).isEqualTo(410);
      assertThat(fleet().a.call(method, edit(sku)).get().status()).isEqualTo(400);
    }

    assertThat(reserve(fleet().b, sku, "bob").status()).isEqualTo(409);
    assertThat(editor(sku).thread()).isEqualTo("bob");
  }

  /** Reserves on server a, which the step restarts, and then extends and cancels on server b. */
  default void assertAReservationOutlives(Stage.Step restartOfA) throws Exception {
    String sku = fleet().newArticle(0);
    Reply reserved = reserve(fleet().a, sku, "ann");
    assertThat(reserved.status()).isEqualTo(200);

    restartOfA.run();

    assertThat(reserve(fleet().a, sku, "bob").status()).isEqualTo(409);
    LockInfo.Holder before = editor(sku);
    assertThat(before.thread()).isEqualTo("ann");
    assertThat(withKey(fleet().b, "PUT", sku, reserved.body())).isEqualTo(204);
    Duration extended = editor(sku).remaining();
    assertThat(extended).isGreaterThan(before.remaining());
    assertThat(withKey(fleet().b, "DELETE", sku, reserved.body())).isEqualTo(204);
    assertThat(reserve(fleet().a, sku, "bob").status()).isEqualTo(200);
  }

  private LockInfo.Holder editor(String sku) {
    return fleet().lock("edit:" + sku).info().holders().get(0);
  }

  private static Reply reserve(Server server, String sku, String user) throws Exception {
    return server.post(edit(sku) + "?user=" + user).get();
  }

  private static int withKey(Server server, String method, String sku, String key)
      throws Exception {
    return server.call(method, edit(sku), "Edit-Key", key).get().status();
  }

  private static String edit(String sku) {
    return "articles/" + sku + "/edit";
  }
}
