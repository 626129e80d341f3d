/**
 * Runs workers against Redis under a seeded schedule of faults, and records what they see.
 *
 * <h2>Running it</h2>
 *
 * <p>{@code it/run test faults} runs the controls and all topologies in a little over two minutes.
 * It needs Linux. After that, in {@code it/faults}:
 *
 * <pre>
 * java -Dfaults.seed=7 -Dfaults.seconds=600 -Dfaults.topology=cluster -jar target/faults.jar
 * java -jar target/faults.jar target/faults/cluster.history   # checks again; several runs add up
 * </pre>
 *
 * <ul>
 *   <li>{@code faults.seed} (default 1) chooses the faults and their order, but not the timing of
 *       threads.
 *   <li>{@code faults.seconds} (60) is how long each topology gets faults. Each kind of fault comes
 *       at least once.
 *   <li>{@code faults.topology} (all, side by side) is any of {@code standalone}, {@code sentinel},
 *       {@code sentinel-acks}, {@code cluster} and {@code redlock}, separated by commas.
 *   <li>{@code faults.output} ({@code target/faults}) is where the histories, the workers' logs and
 *       {@code report.md} go.
 *   <li>{@code faults.suspend} names a file. While it exists the workers rest, and the time does
 *       not count.
 * </ul>
 *
 * <h2>Method</h2>
 *
 * <p>On each topology, three worker JVMs take plain, fair, read, write, semaphore and multi-locks,
 * through threads, handles and futures, with renewed and fixed leases. Under an exclusive hold a
 * worker reads a counter, works, checks {@code isValid()}, and up to 20 ms later writes the counter
 * plus one. The lease is 1 s and the timeout 400 ms. The {@link Resource} has two counters for each
 * lock: one takes any write, and the other checks tokens.
 *
 * <p>Most faults last 0.2 to 1.8 s, and a network fault hits some or all of the links between
 * workers and servers. Each pass has every fault alone, and then every fault of Redis together with
 * a fault of a worker, of the network, or both. One worker is never killed.
 *
 * <p>The history has each hold's token, and the time from its grant to the last call of {@code
 * isValid()} that answered true. All processes share one monotonic clock. The checker reads only
 * the history, and fails a run if:
 *
 * <ul>
 *   <li>holds overlap, or an exclusive token is not above all earlier ones, under a fault in which
 *       Redis keeps its writes;
 *   <li>an update is lost at the counter that checks tokens, under any fault;
 *   <li>after a fault, a lock is not granted again within a minute, or a worker gets no lock;
 *   <li>a call hangs, or throws anything but a {@code LockException};
 *   <li>while the workers rest after a pass, a key other than a token counter stays for 10 s, or
 *       threads or connections exceed a fixed allowance;
 *   <li>a thread or connection outlives its manager.
 * </ul>
 *
 * <p>Two controls show that the suite can fail. A lock that is broken on purpose must be caught
 * with overlaps, tokens out of order, lost updates, and a key, a thread and connections left over.
 * A holder that is paused just before its write must lose an update at the counter that checks no
 * token.
 *
 * <p>The workers are well-behaved, so the suite says nothing about callers' threads, lock names or
 * crowded locks. The suites {@code core} and {@code callers} test those.
 *
 * <h2>Reading the report</h2>
 *
 * <p>{@code report.md} has a row for each fault on each topology.
 *
 * <ul>
 *   <li>A row "with other faults" adds a fault of a worker, of the network, or both. It keeps
 *       writes if its fault of Redis does.
 *   <li>"Usable again" runs from the end of a fault, or the instant of a crash, until the slowest
 *       lock is next granted. For several faults at once it runs from the last repair, so it can be
 *       shorter than for a crash alone. It includes ordinary waiting, which the row without a fault
 *       shows.
 *   <li>A fault that loses writes may show no overlap only because its outage lasted longer than
 *       the 1 s lease. With the default lease of 30 s, a forgotten hold could still be valid
 *       afterwards.
 * </ul>
 */
@NullMarked
package io.holdfast.it.faults;

import org.jspecify.annotations.NullMarked;
