package io.holdfast.it.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.GsonBuilder;
import com.google.gson.JsonElement;
import com.google.gson.Strictness;
import java.util.List;

/** What a run printed, and its exit status. */
record Result(int status, String out, String err) {
  /** Checks the status, and that there is no stack trace. */
  Result expect(int expected) {
    assertThat(status).as("the status of %s", this).isEqualTo(expected);
    assertThat(all()).doesNotContain("\tat ", "Exception in thread");
    return this;
  }

  /** Checks for status 0, with nothing on standard error. */
  Result ok() {
    assertThat(expect(0).err).isEmpty();
    return this;
  }

  /** Checks the status and that standard output is empty, and returns standard error. */
  String failure(int expected) {
    assertThat(expect(expected).out).isEmpty();
    return err;
  }

  String all() {
    return out + err;
  }

  /** Standard output, which must be exactly one JSON value. */
  JsonElement json() {
    assertThat(out).isNotBlank();
    return new GsonBuilder()
        .setStrictness(Strictness.STRICT)
        .create()
        .fromJson(out, JsonElement.class);
  }

  /** The names in the output of {@code list --json}. */
  List<String> names() {
    return json().getAsJsonArray().asList().stream()
        .map(lock -> lock.getAsJsonObject().get("name").getAsString())
        .toList();
  }
}
