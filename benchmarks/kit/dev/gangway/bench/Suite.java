package dev.gangway.bench;

import dev.gangway.bench.Kit.Ending;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.LauncherDiscoveryRequest;
import org.junit.platform.launcher.TagFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs the behaviour tests, each class in a JVM of its own: a kernel's fault can spoil a process's whole context. */
final class Suite implements TestExecutionListener {
    private static final String PACKAGE = "dev.gangway.behaviour";
    private static final int JVMS = Math.min(Machine.THREADS, 6);
    private static final int TRACE_LINES = 6;
    private static final String PASSED = "passed ";
    private static final String SKIPPED = "skipped ";
    private static final String FAILED = "FAILED ";

    private boolean failed;

    private Suite() {
    }

    static Ending run(String only, Instant deadline) {
        TestPlan plan = LauncherFactory.create().discover(request(DiscoverySelectors.selectPackage(PACKAGE)));
        List<String> classes = plan.getRoots().stream().flatMap(root -> plan.getChildren(root).stream())
                .map(TestIdentifier::getLegacyReportingName).filter(name -> name.contains(only)).sorted().toList();
        ExecutorService threads = Executors.newFixedThreadPool(JVMS);
        Map<String, CompletableFuture<Ending>> runs = new TreeMap<>();
        classes.forEach(name -> runs.put(name, CompletableFuture.supplyAsync(() -> fork(name, deadline), threads)));
        threads.shutdown();

        List<String> lines = runs.values().stream().flatMap(run -> run.join().text().lines()).toList();
        List<String> broken = classes.stream().filter(name -> !runs.get(name).join().passed()).toList();
        String summary = "%d tests passed, %d failed and %d were skipped, in %d classes.".formatted(
                count(lines, PASSED), count(lines, FAILED), count(lines, SKIPPED), classes.size());
        String rest = lines.stream().filter(line -> !line.startsWith(PASSED)).collect(Collectors.joining("\n"));
        return new Ending(broken.isEmpty() && count(lines, PASSED) > 0, summary
                + (broken.isEmpty() ? "" : " These classes did not pass: " + String.join(", ", broken) + ".")
                + (rest.isBlank() ? "" : "\n\n" + Kit.quoted(new Ending(true, rest)).text()));
    }

    private static long count(List<String> lines, String outcome) {
        return lines.stream().filter(line -> line.startsWith(outcome)).count();
    }

    private static Ending fork(String name, Instant deadline) {
        try {
            long start = System.nanoTime();
            Ending ending = Kit.java(deadline, "-ea", "-XX:TieredStopAtLevel=1", "-Dgangway.test.only=opencl",
                    "-Dgangway.test.fixtures=" + System.getProperty("kit") + "/lib", Suite.class.getName(), name);
            System.out.println((ending.passed() ? PASSED : FAILED) + name + " in "
                    + Format.time(System.nanoTime() - start));
            return ending;
        } catch (InterruptedException e) {
            throw new CompletionException(e);
        }
    }

    private static LauncherDiscoveryRequest request(DiscoverySelector selector) {
        return LauncherDiscoveryRequestBuilder.request().selectors(selector).filters(TagFilter.excludeTags("slow"))
                .build();
    }

    /** Runs one class, and prints a line for each test as it ends. */
    public static void main(String[] arguments) {
        Suite listener = new Suite();
        LauncherFactory.create().execute(request(DiscoverySelectors.selectClass(arguments[0])), listener);
        System.exit(listener.failed ? 1 : 0);
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        Throwable thrown = result.getThrowable().orElse(null);
        if (result.getStatus() == TestExecutionResult.Status.FAILED) {
            failed = true;
            System.out.println(FAILED + test.getDisplayName() + ": " + thrown);
            List.of(thrown.getStackTrace()).stream().filter(frame -> frame.getClassName().startsWith("dev.gangway"))
                    .limit(TRACE_LINES).forEach(frame -> System.out.println("    at " + frame));
        } else if (thrown != null) {
            System.out.println(SKIPPED + test.getDisplayName() + ": " + thrown.getMessage());
        } else if (test.isTest()) {
            System.out.println(PASSED + test.getDisplayName());
        }
    }
}
