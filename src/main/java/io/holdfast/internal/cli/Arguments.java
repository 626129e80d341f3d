package io.holdfast.internal.cli;

/** Checks the text that the JVM made of the program's arguments. */
final class Arguments {
  private Arguments() {}

  /**
   * In the POSIX locale, which many containers have, the JVM replaces all that is not ASCII. We
   * would then look at another lock, and call it free.
   */
  static String checkDecoded(String argument) {
    if (argument.indexOf('\ufffd') >= 0 && !"UTF-8".equals(System.getProperty("native.encoding"))) {
      throw new IllegalArgumentException(
          "An argument has characters that this locale lacks. Run with LC_ALL=C.UTF-8");
    }
    return argument;
  }
}
