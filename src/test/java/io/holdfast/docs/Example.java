package io.holdfast.docs;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.JavacTask;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/**
 * A Java block of the manual: types, class members or statements, usually without imports.
 *
 * @param where the page and line
 * @param given class members that the block uses and the page leaves to the reader
 */
record Example(String where, String given, String code) {
  private static final Pattern IMPORT = Pattern.compile("(?m)^\\s*import .*;");
  private static final String IMPORTS =
      """
      import static io.holdfast.Locked.Mode.*;
      import static io.holdfast.Locked.OnBusy.*;
      import static java.util.concurrent.TimeUnit.*;
      import static org.junit.jupiter.api.Assertions.*;
      import io.holdfast.*;
      import io.smallrye.mutiny.Uni;
      import jakarta.annotation.*;
      import jakarta.ejb.*;
      import jakarta.enterprise.context.*;
      import jakarta.enterprise.event.*;
      import jakarta.enterprise.inject.*;
      import jakarta.inject.*;
      import jakarta.inject.Singleton;
      import jakarta.transaction.*;
      import java.sql.*;
      import java.sql.Connection;
      import java.time.*;
      import java.util.*;
      import java.util.concurrent.*;
      import javax.sql.DataSource;
      import org.junit.jupiter.api.*;
      import redis.clients.jedis.*;
      """;
  private static final String SETTING =
      """
      record Order(long id, String sku, int quantity) {}
      interface Stock { void take(String sku, long token); }
      LockManager locks;
      DistributedLock lock;
      Order order;
      Stock stock;
      """;

  /** The block as a compilation unit, in a package that no other example uses. */
  JavaFileObject source() throws IOException {
    String imports =
        IMPORT.matcher(code).results().map(line -> line.group()).collect(Collectors.joining());
    String body = IMPORT.matcher(code).replaceAll("");
    return file(
        """
        package %s;
        %s %s
        class Setting { %s }
        class Given extends Setting { %s }
        class Block extends Given { %s }
        """
            .formatted(
                where.replaceAll("\\W", "_"),
                IMPORTS,
                imports,
                SETTING,
                given,
                isMembers(body) ? body : "void run() throws Throwable {" + body + "}"));
  }

  /** Plain variables parse either way, and are taken as statements so that they may throw. */
  private boolean isMembers(String body) throws IOException {
    DiagnosticCollector<JavaFileObject> errors = new DiagnosticCollector<>();
    List<JavaFileObject> trial = List.of(file("class Trial {" + body + "}"));
    JavacTask task =
        (JavacTask)
            ToolProvider.getSystemJavaCompiler()
                .getTask(null, null, errors, List.of("-proc:none"), null, trial);
    List<? extends Tree> types = task.parse().iterator().next().getTypeDecls();
    return errors.getDiagnostics().isEmpty()
        && !((ClassTree) types.get(0))
            .getMembers().stream()
                .allMatch(
                    member ->
                        member instanceof VariableTree variable
                            && variable.getModifiers().toString().isBlank());
  }

  private JavaFileObject file(String text) {
    return new SimpleJavaFileObject(URI.create("page:///Block.java"), JavaFileObject.Kind.SOURCE) {
      @Override
      public String getName() {
        return where;
      }

      @Override
      public CharSequence getCharContent(boolean ignoreEncodingErrors) {
        return text;
      }
    };
  }
}
