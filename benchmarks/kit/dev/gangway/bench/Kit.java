package dev.gangway.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The device kit's command. Each part runs in JVMs of its own, so that a crash or a hang still leaves a report. */
final class Kit {
    private static final String USAGE = """
            Usage: run [--device NAME] [--report FILE] [--only TEXT] [--seconds N] [doctor] [bench] [suite]

              doctor         lists the devices, and tries a kernel on each
              bench          measures one OpenCL device, beside raw OpenCL
              suite          runs the behaviour tests on every OpenCL device
              --device NAME  the device to measure, as for GANGWAY_DEVICE; by default the best OpenCL device
              --report FILE  by default gangway-report.md
              --only TEXT    keeps the benchmarks and test classes whose names contain the text
              --seconds N    ends what is still running after that time; by default 465

            With no part named, all three run.""";
    private static final List<String> PARTS = List.of("doctor", "bench", "suite");

    private final Instant start = Instant.now();
    private final List<String> parts = new ArrayList<>();
    /** With the start and the clean-up, a run stays under eight minutes. */
    private int seconds = 465;
    private String device = "opencl";
    private String only = "";
    private Path report = Path.of("gangway-report.md");

    /** How a JVM or a part ended, and what it has to say. */
    record Ending(boolean passed, String text) {
    }

    private Kit() {
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        Kit kit = new Kit();
        if (!kit.parse(List.of(arguments).iterator())) {
            System.err.println(USAGE);
            System.exit(List.of(arguments).equals(List.of("--help")) ? 0 : 2);
        }
        System.exit(kit.run() ? 0 : 1);
    }

    private boolean parse(Iterator<String> words) {
        while (words.hasNext()) {
            String word = words.next();
            if (PARTS.contains(word)) {
                parts.add(word);
            } else if (word.equals("--device") && words.hasNext()) {
                device = words.next();
            } else if (word.equals("--report") && words.hasNext()) {
                report = Path.of(words.next());
            } else if (word.equals("--only") && words.hasNext()) {
                only = words.next();
            } else if (word.equals("--seconds") && words.hasNext()) {
                String number = words.next();
                if (!number.matches("\\d{1,9}")) {
                    return false;
                }
                seconds = Integer.parseInt(number);
            } else {
                return false;
            }
        }
        return true;
    }

    private boolean run() throws IOException, InterruptedException {
        Files.writeString(report, "");
        write("# Gangway's device kit\n\n%s, %d cores, %s %s".formatted(Machine.field("/proc/cpuinfo", "model name"),
                Machine.THREADS, System.getProperty("os.name"), System.getProperty("os.version")));
        boolean passed = true;
        for (String part : PARTS.stream().filter(part -> parts.isEmpty() || parts.contains(part)).toList()) {
            Instant begun = Instant.now();
            write("## " + part);
            Ending ending = switch (part) {
                case "doctor" -> quoted(java(share(0.1), "dev.gangway.Doctor"));
                case "bench" -> java(share(0.5), "-Dgangway.device=" + device, DeviceBench.class.getName(), only);
                default -> Suite.run(only, start.plusSeconds(seconds));
            };
            write("%s\n\n%s in %d s.".formatted(ending.text().strip(), ending.passed() ? "Passed" : "**FAILED**",
                    Duration.between(begun, Instant.now()).toSeconds()));
            passed &= ending.passed();
        }
        System.out.println((passed ? "All passed" : "Some part FAILED") + ". The report is " + report);
        return passed;
    }

    /** A part's deadline, which leaves time for those after it. */
    private Instant share(double fraction) {
        return start.plusSeconds(Math.round(seconds * fraction));
    }

    private void write(String paragraph) throws IOException {
        System.out.println(paragraph + "\n");
        Files.writeString(report, paragraph + "\n\n", StandardOpenOption.APPEND);
    }

    static Ending quoted(Ending ending) {
        return new Ending(ending.passed(), "```text\n" + ending.text().strip() + "\n```");
    }

    /** Runs a JVM with the kit's class path, and ends it at the deadline. */
    static Ending java(Instant deadline, String... arguments) throws InterruptedException {
        String scratch = System.getProperty("java.io.tmpdir");
        List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java", "-Xmx2g",
                "-cp", System.getProperty("java.class.path"), "--enable-native-access=ALL-UNNAMED",
                "-Djava.io.tmpdir=" + scratch, "-Dorg.lwjgl.opencl.libname=libOpenCL.so.1",
                "-Dkit=" + System.getProperty("kit")));
        command.addAll(List.of(arguments));
        try {
            Path output = Files.createTempFile("output", ".txt");
            Process process = new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(output.toFile())
                    .start();
            boolean ended = process.waitFor(Duration.between(Instant.now(), deadline).toMillis(),
                    TimeUnit.MILLISECONDS);
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
            String text = new String(Files.readAllBytes(output), StandardCharsets.UTF_8);
            return ended ? new Ending(process.exitValue() == 0, text) : new Ending(false, text + "\nOut of time.");
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
