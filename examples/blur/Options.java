import dev.gangway.DeviceType;
import dev.gangway.FinishAction;
import dev.gangway.Kernels;
import dev.gangway.LogLevel;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Locale;

/** The command line. A mistake in it is an {@link IllegalArgumentException} with a one-line message. */
final class Options {
    static final String USAGE = """
            Usage: ./dev run [IMAGE...] [OPTION...]
            Blurs PNG and JPEG files, or a picture of its own, and writes DIR/NAME.png.

              --device TYPE    DEFAULT, CPU, GPU, ACCELERATOR or ALL
              --finish ACTION  DO_NOTHING, FLUSH or FINISH (the default)
              --log LEVEL      LOG_QUIET, LOG_ERROR, LOG_WARNING, LOG_INFO, LOG_DEBUG, LOG_TRACE or LOG_DEBUGTRACE
              --radius N       0 to 100; the default is 3
              --edge EDGE      CLAMP (the default), WRAP or ZERO
              --out DIR        the default is build/blurred

            Names may be in any letter case, and a level may leave out LOG_.
            """;
    private static final int MAX_RADIUS = 100;

    final List<Path> images = new ArrayList<>();
    DeviceType device = DeviceType.DEFAULT;
    FinishAction finish = FinishAction.FINISH;
    /** Null leaves the level to the property gangway.log. */
    LogLevel log;
    int radius = 3;
    Kernels.Edge edge = Kernels.Edge.CLAMP;
    Path out = Path.of("build", "blurred");
    boolean help;

    Options(String[] args) {
        Deque<String> rest = new ArrayDeque<>(List.of(args));
        while (!rest.isEmpty()) {
            String word = rest.pop();
            if (word.startsWith("--") && word.contains("=")) {
                rest.push(word.substring(word.indexOf('=') + 1));
                word = word.substring(0, word.indexOf('='));
            }
            switch (word) {
                case "--device" -> device = constant(DeviceType.values(), word, value(word, rest));
                case "--finish" -> finish = constant(FinishAction.values(), word, value(word, rest));
                case "--log" -> log = constant(LogLevel.values(), word, value(word, rest));
                case "--edge" -> edge = constant(Kernels.Edge.values(), word, value(word, rest));
                case "--radius" -> radius = radius(value(word, rest));
                case "--out" -> out = Path.of(value(word, rest));
                case "--help", "-h" -> help = true;
                default -> {
                    if (word.startsWith("--")) {
                        throw new IllegalArgumentException("unknown option " + word + "; see --help");
                    }
                    images.add(Path.of(word));
                }
            }
        }
    }

    private static String value(String option, Deque<String> rest) {
        if (rest.isEmpty()) {
            throw new IllegalArgumentException(option + " needs a value; see --help");
        }
        return rest.pop();
    }

    private static <E extends Enum<E>> E constant(E[] constants, String option, String text) {
        String name = text.toUpperCase(Locale.ROOT).replace('-', '_')
                .replace("ACCELERATOR", DeviceType.ACCELERATOR.name());
        for (E constant : constants) {
            if (constant.name().equals(name) || constant.name().equals("LOG_" + name)) {
                return constant;
            }
        }
        throw new IllegalArgumentException(
                "unknown name '" + text + "' for " + option + "; use one of " + Arrays.toString(constants));
    }

    private static int radius(String text) {
        if (!text.matches("\\d{1,9}") || Integer.parseInt(text) > MAX_RADIUS) {
            throw new IllegalArgumentException(
                    "--radius takes a whole number from 0 to " + MAX_RADIUS + ", not '" + text + "'");
        }
        return Integer.parseInt(text);
    }
}
