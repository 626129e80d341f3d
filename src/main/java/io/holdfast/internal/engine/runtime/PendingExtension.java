package io.holdfast.internal.engine.runtime;

import io.holdfast.internal.engine.state.Extension;
import io.holdfast.internal.engine.state.Lease;
import io.holdfast.internal.engine.state.Refusal;
import io.holdfast.internal.engine.state.Waiter;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The state machine's {@link Extension}, with the future through which its caller is answered. */
final class PendingExtension extends Extension {
  final CompletableFuture<@Nullable Refusal> ended = new CompletableFuture<>();

  PendingExtension(Lease lease, Waiter holder, long length) {
    super(lease, holder, length);
  }
}
