package io.holdfast.internal.engine.deadlock;

import io.holdfast.internal.store.Owner;
import io.holdfast.internal.store.WaitReports;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * What one manager tells the others of its blocked threads, or what all of them have told.
 *
 * <p>Stored, it is what {@link DataOutputStream} writes: the format's number, the count of hashes
 * and each hash, and then one wait after another. Reports of another format are passed over.
 */
record Report(Wanted wanted, List<ReportedWait> waits) {
  private static final int FORMAT = 1;
  private static final int MOST_BYTES = WaitReports.ROOM_BYTES / 4 - WaitReports.OVERHEAD_BYTES;
  private static final int MOST_HASHES = 4_096;

  /**
   * @param bytes empty if there is nothing to tell
   * @param whole whether everything fitted
   */
  @SuppressWarnings("ArrayRecordComponent") // It is only passed on to the store.
  record Encoded(byte[] bytes, boolean whole) {}

  /** Names and waits that do not fit are left out, the last ones first. */
  Encoded encode() {
    if (wanted.hashes().isEmpty() && waits.isEmpty()) {
      return new Encoded(new byte[0], true);
    }
    boolean whole = wanted.hashes().size() <= MOST_HASHES;
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(bytes);
    try {
      List<Integer> hashes = wanted.hashes().stream().limit(MOST_HASHES).toList();
      out.writeByte(FORMAT);
      out.writeInt(hashes.size());
      for (int hash : hashes) {
        out.writeInt(hash);
      }
      for (ReportedWait wait : waits) {
        byte[] encoded = encode(wait);
        if (bytes.size() + encoded.length <= MOST_BYTES) {
          out.write(encoded);
        } else {
          whole = false;
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new Encoded(bytes.toByteArray(), whole);
  }

  private static byte[] encode(ReportedWait wait) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(bytes);
    out.writeUTF(wait.id());
    out.writeUTF(wait.owner().node());
    out.writeUTF(wait.owner().thread());
    out.writeUTF(wait.lock());
    out.writeInt(wait.limit());
    out.writeUTF(wait.requestId());
    out.writeLong(wait.firstSeen());
    out.writeLong(wait.lastSeen());
    out.writeLong(wait.arrived());
    out.writeLong(wait.ends());
    out.writeBoolean(wait.refusable());
    out.writeBoolean(wait.hasSuccessor());
    out.writeInt(wait.holds().size());
    for (ReportedWait.Hold hold : wait.holds()) {
      out.writeUTF(hold.lock());
      out.writeUTF(hold.id());
      out.writeBoolean(hold.exclusive());
    }
    return bytes.toByteArray();
  }

  /** All reports as one, without the waits that are over or that have not been seen lately. */
  static Report merge(WaitReports stored) {
    Report all = new Report(new Wanted(), new ArrayList<>());
    for (byte[] report : stored.reports()) {
      try {
        all.add(new DataInputStream(new ByteArrayInputStream(report)));
      } catch (IOException e) {
        throw new UncheckedIOException("A report of blocked threads is damaged", e);
      }
    }
    long now = stored.now();
    all.waits.removeIf(
        wait ->
            wait.ends() <= now
                || wait.lastSeen() > now
                || wait.lastSeen() < now - WaitReports.LIFE_MILLIS);
    // The order of the reports is the store's, and every reader is to find the same circles.
    all.waits.sort(Comparator.comparing(ReportedWait::id));
    return all;
  }

  private void add(DataInputStream in) throws IOException {
    if (in.readByte() != FORMAT) {
      return;
    }
    for (int left = in.readInt(); left > 0; left--) {
      wanted.hashes().add(in.readInt());
    }
    while (in.available() > 0) {
      waits.add(
          new ReportedWait(
              /* id= */ in.readUTF(),
              new Owner(in.readUTF(), in.readUTF()),
              /* lock= */ in.readUTF(),
              /* limit= */ in.readInt(),
              /* requestId= */ in.readUTF(),
              /* firstSeen= */ in.readLong(),
              /* lastSeen= */ in.readLong(),
              /* arrived= */ in.readLong(),
              /* ends= */ in.readLong(),
              /* refusable= */ in.readBoolean(),
              /* hasSuccessor= */ in.readBoolean(),
              readHolds(in)));
    }
  }

  private static List<ReportedWait.Hold> readHolds(DataInputStream in) throws IOException {
    List<ReportedWait.Hold> holds = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      holds.add(new ReportedWait.Hold(in.readUTF(), in.readUTF(), in.readBoolean()));
    }
    return holds;
  }
}
