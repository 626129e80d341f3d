package io.holdfast.internal.cdi;

import static io.holdfast.Locked.Mode.READ;
import static io.holdfast.Locked.OnBusy.SKIP;
import static java.lang.annotation.RetentionPolicy.RUNTIME;

import io.holdfast.DistributedLock;
import io.holdfast.DistributedReadWriteLock;
import io.holdfast.Fenced;
import io.holdfast.Hold;
import io.holdfast.Leader;
import io.holdfast.LockName;
import io.holdfast.Locked;
import io.holdfast.UseLockManager;
import io.holdfast.internal.cdi.plan.ForeignBase;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import jakarta.annotation.PostConstruct;
import jakarta.inject.Inject;
import java.lang.annotation.Retention;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.logging.SimpleFormatter;
import java.util.stream.Stream;

/** One tiny bean for each way to get an annotation wrong. */
@SuppressWarnings("unused")
final class Misuses {
  /** What the bean's line in the report must say, besides naming it. */
  @Retention(RUNTIME)
  @interface Says {
    String[] value();
  }

  private Misuses() {}

  @Says({"run(String)", "value = \"#{skew}\"", "no parameter 'skew'", "#{sku}"})
  static class UnknownParameter {
    @Locked("#{skew}")
    void run(String sku) {}
  }

  @Says({"no parameter '1'", "#{0}"})
  static class UnknownPosition {
    @Locked("#{1}")
    void run(String sku) {}
  }

  @Says({"java.lang.String has no property 'id'", "getId()"})
  static class UnknownProperty {
    @Locked("#{items[*].id}")
    void run(List<String> items) {}
  }

  @Says({"format(LogRecord)", "-parameters"})
  @Locked("#{record}")
  static class NoParameterNames extends SimpleFormatter {}

  @Says({"only print its identity", "toString()"})
  static class IdentityValue {
    @Locked("#{key}")
    void run(Misuses key) {}
  }

  @Says({"only print its identity", "#{ids[*]}"})
  static class ArrayValue {
    @Locked("#{ids}")
    void run(int[] ids) {}
  }

  @SuppressWarnings("ArrayRecordComponent")
  record Digest(String algorithm, byte[] bytes) {}

  @Says({"Digest that prints a byte[]", "only print its identity"})
  static class IdentityInRecord {
    @Locked("#{digest}")
    void run(Digest digest) {}
  }

  @Says({"java.util.List that prints a", "only print its identity", "#{keys[*]}"})
  static class IdentityInList {
    @Locked("#{keys}")
    void run(List<Optional<Misuses>> keys) {}
  }

  @Says({"'key'", "AtomicReference that prints a byte[]", "only print its identity"})
  static class IdentityInReference {
    @Locked("#{key}")
    void run(AtomicReference<byte[]> key) {}
  }

  record Box<T>(T content) {}

  @Says({"'key'", "Box that prints a", "only print its identity"})
  static class IdentityInNestedRecords {
    @Locked("#{key}")
    void run(Box<Box<Misuses>> key) {}
  }

  @Says({"'ids' is a java.util.stream.Stream", "only print its identity"})
  static class StreamValue {
    @Locked("#{ids}")
    void run(Stream<String> ids) {}
  }

  @Says({"andThen(Consumer)", "applies to all its methods"})
  @Locked("#{sku}")
  static class TemplateOnClass implements Consumer<String> {
    @Override
    public void accept(String sku) {}
  }

  @Says("has no elements")
  static class SpreadOfOne {
    @Locked("#{sku[*]}")
    void run(String sku) {}
  }

  @Says("both 'from' and 'to'")
  static class TwoCollections {
    @Locked("#{from[*]}:#{to[*]}")
    void run(int[] from, int[] to) {}
  }

  @Says("is not a path")
  static class NotAPath {
    @Locked("#{sku.trim()}")
    void run(String sku) {}
  }

  @Says("is not closed")
  static class Unclosed {
    @Locked("stock:#{sku")
    void run(String sku) {}
  }

  @Says("blank")
  static class BlankName {
    @Locked(" ")
    void run() {}
  }

  @Says("waitTime = \"5\"")
  static class BareNumber {
    @Locked(waitTime = "5")
    void run() {}
  }

  @Says({"leaseTime", "only waitTime can be forever"})
  static class EndlessLease {
    @Locked(leaseTime = "Forever")
    void run() {}
  }

  @Says({"leaseTime", "zero"})
  static class ZeroLease {
    @Locked(leaseTime = "0")
    void run() {}
  }

  @Says({"waitTime", "only the names"})
  static class ArgumentAsDuration {
    @Locked(waitTime = "#{time}")
    void run(String time) {}
  }

  @Says({"holdAtLeast", "conflicts with a leaseTime"})
  static class HeldPastLease {
    @Locked(leaseTime = "1s", holdAtLeast = "1m")
    void run() {}
  }

  @Says({"permits = 3", "mode = READ"})
  static class CountedReaders {
    @Locked(mode = READ, permits = 3)
    void run() {}
  }

  @Says("permits = 0")
  static class NoPermits {
    @Locked(permits = 0)
    void run() {}
  }

  @Says({"onBusy = SKIP", "needs a name"})
  static class SkipUnnamed {
    @Locked(onBusy = SKIP)
    void run() {}
  }

  @Says({"onBusy = SKIP", "no int to return"})
  static class SkipValue {
    @Locked(value = "a", onBusy = SKIP)
    int run() {
      return 1;
    }
  }

  @Says({"onBusy = SKIP", "no String to return"})
  static class SkipUni {
    @Locked(value = "a", onBusy = SKIP)
    Uni<String> run() {
      return Uni.createFrom().item("");
    }
  }

  @Says({"onBusy = SKIP", "forever"})
  static class SkipNever {
    @Locked(value = "a", onBusy = SKIP, waitTime = "forever")
    void run() {}
  }

  @Says({"java.util.stream.Stream", "lazy or streaming"})
  static class ReturnsStream {
    @Locked
    Stream<String> run() {
      return Stream.empty();
    }
  }

  @Says({"Multi", "lazy or streaming"})
  static class ReturnsMulti {
    @Locked
    Multi<String> run() {
      return Multi.createFrom().empty();
    }
  }

  @Says({"Future", "lazy or streaming"})
  static class ReturnsFuture {
    @Locked
    Future<String> run() {
      return new CompletableFuture<>();
    }
  }

  @Says({"cannot intercept", "private"})
  static class PrivateMethod {
    @Locked
    private void run() {}
  }

  @Says({"cannot intercept", "static"})
  static class StaticMethod {
    @Locked
    static void run() {}
  }

  @Says({"cannot intercept", "lifecycle callback"})
  static class Callback {
    @Locked
    @PostConstruct
    void run() {}
  }

  interface Contract {
    @Locked
    void run();
  }

  @Says({"cannot intercept", "Contract", "on the implementation"})
  static class OnlyOnInterface implements Contract {
    @Override
    public void run() {}
  }

  @Locked
  interface LockedContract {
    default void run() {}
  }

  @Says({"cannot intercept", "LockedContract", "on the implementation"})
  static class OnlyOnInterfaceOfDefaults implements LockedContract {}

  @Says({"cannot intercept", "package-private method of another package"})
  static class OutOfReach extends ForeignBase {}

  @Says({"@LockName", "lock", "only the names of @Locked"})
  static class NameWithArgument {
    @Inject
    @LockName("#{id}")
    DistributedLock lock;
  }

  @Says({"@LockName", "fair = true"})
  static class FairReadWrite {
    @Inject
    @LockName(value = "a", fair = true)
    DistributedReadWriteLock lock;
  }

  @Says({"@Fenced on", "run()", "no @Locked applies", "add @Locked"})
  static class FencedWithoutLock {
    @Fenced
    void run() {}
  }

  @Says({"@Fenced on", "helper()", "no @Locked applies"})
  @Locked
  static class FencedWhereTheClassesLockDoesNotReach {
    @Fenced
    private void helper() {}
  }

  @Says({"@Fenced on", "a read lock cannot be fenced", "mode = WRITE", "remove @Fenced"})
  static class FencedReader {
    @Locked(mode = READ)
    @Fenced
    void run() {}
  }

  @Says({"a semaphore cannot be fenced", "permits = 1", "move @Fenced from the class"})
  @Fenced
  static class FencedSemaphore {
    @Locked(permits = 2)
    void run() {}
  }

  @Says({"@Fenced on", "an asynchronous method cannot be fenced", "finished value"})
  static class FencedStage {
    @Locked
    @Fenced
    CompletableFuture<Void> run() {
      return null;
    }
  }

  interface FencedInterface {
    @Fenced
    void run();
  }

  @Says({"@Fenced on", "FencedInterface", "put it on the implementation"})
  static class FencedOnlyInTheInterface implements FencedInterface {
    @Locked
    @Override
    public void run() {}
  }

  interface ManagedInterface {
    @UseLockManager("jobs")
    void run();
  }

  @Says({"@UseLockManager on", "ManagedInterface", "put it on the implementation"})
  static class ManagerOnlyInTheInterface implements ManagedInterface {
    @Locked
    @Override
    public void run() {}
  }

  @Says({"@Leader on", "return type java.util.concurrent.CompletableFuture", "return void"})
  static class LeaderWithResult {
    @Leader("result")
    CompletableFuture<Void> run() {
      return new CompletableFuture<>();
    }
  }

  @Says({"run(Hold, String), parameters", "take one io.holdfast.Hold, or nothing"})
  static class LeaderWithParameters {
    @Leader("parameters")
    void run(Hold hold, String topic) {}
  }

  @Says({"@Leader on", "a static method", "instance method"})
  static class StaticLeader {
    @Leader("static")
    static void run() {}
  }

  @Says({"@Leader on", "remove private"})
  static class PrivateLeader {
    @Leader("private")
    private void run() {}
  }

  @Says({"@Leader on", "a lifecycle callback"})
  static class LeaderInCallback {
    @Leader("callback")
    @PostConstruct
    void run() {}
  }

  @Says({"@Leader on", "value = \" \"", "blank"})
  static class BlankLeader {
    @Leader(" ")
    void run() {}
  }

  @Says({"@Leader on", "value = \"shard:#{hold}\"", "use fixed text"})
  static class LeaderWithTemplate {
    @Leader("shard:#{hold}")
    void run(Hold hold) {}
  }

  @Says({"lease = \"forever\"", "is not a duration"})
  static class EndlessLeader {
    @Leader(value = "endless", lease = "forever")
    void run() {}
  }

  @Says({"lease = \"99ms\"", "at least 100 ms"})
  static class HastyLeader {
    @Leader(value = "hasty", lease = "99ms")
    void run() {}
  }

  @Says({"@Leader on", "wait for itself", "remove @Locked"})
  static class LeaderUnderItsOwnLock {
    @Leader("own")
    @Locked("own")
    void run() {}
  }

  interface Led {
    @Leader("interface")
    void run();
  }

  @Says({"@Leader on", "put it on the implementation"})
  static class LeaderInInterface implements Led {
    @Override
    public void run() {}
  }

  @Says({"@Leader on", "Asynchronous", "after the lock was released"})
  static class AsynchronousLeader {
    @Leader("asynchronous")
    @jakarta.ejb.Asynchronous
    void run() {}
  }
}
