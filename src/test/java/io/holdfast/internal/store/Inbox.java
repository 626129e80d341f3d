package io.holdfast.internal.store;

import java.util.ArrayList;
import java.util.List;

/** Keeps a store's messages, worded as the scripts publish them. */
public final class Inbox implements Listener {
  private final List<String> messages = new ArrayList<>();

  /** The messages since the last call. */
  public List<String> take() {
    List<String> taken = List.copyOf(messages);
    messages.clear();
    return taken;
  }

  @Override
  public void handed(String id, Answer.Granted grant, long stamp) {
    messages.add("handed " + id + " " + grant.token() + " " + grant.lastToken() + " " + stamp);
  }

  @Override
  public void hint(String id) {
    messages.add("hint " + id);
  }

  @Override
  public void changed(String name) {
    messages.add("changed " + name);
  }

  @Override
  public void evicted(String id) {
    messages.add("evicted " + id);
  }

  @Override
  public void missed() {
    messages.add("missed");
  }
}
