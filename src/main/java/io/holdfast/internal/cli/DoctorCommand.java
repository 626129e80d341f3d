package io.holdfast.internal.cli;

import io.holdfast.internal.cli.doctor.Doctor;
import io.holdfast.internal.engine.DefaultLockManager;
import picocli.CommandLine.Command;

/** Prints the doctor's findings. */
@Command(
    name = "doctor",
    description = {
      "Say what puts locks at risk on this Redis, and how to mend it.",
      "It takes and hands over a lock of its own, and changes no setting.",
      "The exit status is 1 if Redis can evict locks or cannot grant them. Warnings leave it 0."
    },
    footer = {
      "",
      "Examples:",
      "  holdfast --config application.properties doctor",
      "  holdfast doctor --json | jq '.findings[] | select(.level != \"ok\")'"
    })
final class DoctorCommand extends StoreCommand {
  @Override
  int run(DefaultLockManager manager, Output out) throws InterruptedException {
    DoctorReport report = new DoctorReport(Doctor.examine(manager));
    report.unreachable().forEach(out::error);
    if (!report.reachedAny()) {
      return Exit.UNREACHABLE;
    }
    if (out.isJson()) {
      out.json(report.json());
    } else {
      out.line("Locks " + where(manager));
      report.print(out);
    }
    return switch (report.worst()) {
      case OK, UNKNOWN, WARNING -> Exit.OK;
      case PROBLEM -> Exit.FINDING;
      case UNREACHABLE -> Exit.UNREACHABLE;
    };
  }
}
