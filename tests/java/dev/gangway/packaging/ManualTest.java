package dev.gangway.packaging;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * Compiles and runs each Java block of README.md and docs/, with assertions on. A block is a list of statements or a
 * whole program. HTML comments above a block change how it is treated:
 *
 * <ul>
 * <li>{@code given: STATEMENTS} and {@code then: STATEMENTS} run before and after it;
 * <li>{@code continued} runs it in the scope of the previous one;
 * <li>{@code from: FILE} makes it an excerpt, in any language, of a file that other tests run; {@code // ...} skips;
 * <li>{@code output} makes a text block what the previous Java block must print.
 * </ul>
 */
@Tag("packaging")
class ManualTest {
    private static final String IMPORTS = Stream.of("dev.gangway", "dev.gangway.library", "java.nio", "java.nio.file",
            "java.time", "java.util", "java.util.concurrent", "java.util.function", "java.util.stream")
            .map(name -> "import " + name + ".*;").collect(Collectors.joining(" "));
    private static final Pattern IMPORT = Pattern.compile("(?m)^import .*;");
    private static final Pattern PROGRAM = Pattern.compile("(?ms)^(?:public )?(?:final )?class (\\w+).*void main\\(");
    private static final Pattern LINK = Pattern.compile("]\\((?!\\w+:|#)([^)#\\s]+)[^)\\s]*\\)");

    @TempDir
    Path temp;

    @TestFactory
    List<DynamicTest> examplesWork() throws IOException {
        List<DynamicTest> tests = new ArrayList<>();
        for (Path page : pages()) {
            List<Snippet> snippets = Snippet.allIn(page);
            String scope = "";
            for (int i = 0; i < snippets.size(); i++) {
                Snippet snippet = snippets.get(i);
                String name = page + ":" + snippet.line();
                if (snippet.has("from")) {
                    tests.add(dynamicTest(name, () -> isExcerpt(snippet)));
                } else if (snippet.language().equals("java")) {
                    String code = (snippet.has("continued") ? scope : "") + snippet.fullCode();
                    String output = expectedOutput(snippets.subList(i + 1, snippets.size()));
                    tests.add(dynamicTest(name, () -> runs(code, output, snippet.has("continued"))));
                    scope = code;
                }
            }
        }
        return tests;
    }

    @TestFactory
    Stream<DynamicTest> linksLeadToFiles() throws IOException {
        return pages().stream().map(page -> dynamicTest(page.toString(), () -> assertEquals(List.of(),
                LINK.matcher(Files.readString(page).replaceAll("(?s)```.*?```|`[^`\n]*`", "")).results()
                        .map(link -> page.resolveSibling(link.group(1))).filter(Files::notExists).toList())));
    }

    private static List<Path> pages() throws IOException {
        try (Stream<Path> top = Files.list(Path.of("")); Stream<Path> docs = Files.list(Path.of("docs"))) {
            return Stream.concat(top, docs).filter(file -> file.toString().endsWith(".md")).sorted().toList();
        }
    }

    private static String expectedOutput(List<Snippet> following) {
        return following.stream().takeWhile(snippet -> !snippet.language().equals("java"))
                .filter(snippet -> snippet.has("output")).map(Snippet::code).findFirst().orElse(null);
    }

    private void runs(String code, String output, boolean afterOtherOutput) throws IOException {
        String imports = IMPORT.matcher(code).results().map(match -> match.group()).collect(Collectors.joining());
        Matcher program = PROGRAM.matcher(code);
        boolean whole = program.find();
        String name = whole ? program.group(1) : "Example";
        Path folder = Files.createTempDirectory(temp, "example");
        Dist.compile(List.of(Files.writeString(folder.resolve(name + ".java"), whole ? code
                : IMPORTS + imports + " class Example { public static void main(String[] args) throws Throwable {"
                        + IMPORT.matcher(code).replaceAll("") + "} }")), folder);
        String printed = Run.java("-ea", Dist.NATIVE_ACCESS, "-cp", Dist.path(Dist.JAR, folder), name).succeeds().out();
        if (output != null) {
            int earlier = afterOtherOutput ? Math.max(0, printed.length() - output.length()) : 0;
            assertEquals(output, printed.substring(earlier));
        }
    }

    private static void isExcerpt(Snippet snippet) throws IOException {
        String file = snippet.notes().get("from");
        List<String> rest = meaningfulLines(Files.readString(Path.of(file)));
        for (String stretch : snippet.code().split("(?m)^\\s*(//|#) \\.\\.\\.$")) {
            List<String> lines = meaningfulLines(stretch);
            int at = Collections.indexOfSubList(rest, lines);
            assertTrue(at >= 0, () -> file + " does not have these lines:\n" + stretch);
            rest = rest.subList(at + lines.size(), rest.size());
        }
    }

    private static List<String> meaningfulLines(String text) {
        return text.lines().map(String::strip).filter(line -> !line.isEmpty()).toList();
    }
}
