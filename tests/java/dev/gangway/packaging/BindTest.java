package dev.gangway.packaging;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code java -jar gangway.jar bind}, and the classes that it writes. */
@Tag("packaging")
class BindTest {
    private static final Path FIXTURE = Path.of("tests/fixtures/bindings");
    private static final Path AWKWARD =
            Path.of(System.getProperty("gangway.test.fixtures"), System.mapLibraryName("awkward"));

    @TempDir
    Path temp;

    private Run bind(Path library, String... more) {
        return Run.java("-jar", Dist.JAR, "bind", library, "--package", "com.acme", "--out", temp.resolve("out"),
                List.of(more));
    }

    private Path generated(String name) {
        return temp.resolve("out/com/acme/" + name + ".java");
    }

    private static Run tool(String name, Stream<?> arguments) {
        StringWriter messages = new StringWriter();
        int status = ToolProvider.findFirst(name).orElseThrow().run(new PrintWriter(messages),
                new PrintWriter(messages), arguments.map(Object::toString).toArray(String[]::new));
        return new Run(status, messages.toString(), "");
    }

    private Run compile(Path... sources) {
        return tool("javac", Stream.concat(Stream.of("-Xlint:all", "-Xdoclint:all/protected", "-Werror", "-proc:none",
                "-encoding", "US-ASCII", "-cp", Dist.JAR, "-d", temp.resolve("classes")), Stream.of(sources)));
    }

    private Run run(Path library, String program) throws IOException {
        Path folder = temp.resolve("classes/META-INF/native").resolve(System.getProperty("gangway.test.platform"));
        Files.copy(library, Files.createDirectories(folder).resolve(library.getFileName()));
        return Run.java(Dist.NATIVE_ACCESS, "-cp", Dist.path(Dist.JAR, temp.resolve("classes")), program).succeeds();
    }

    private Path program(String statements) throws IOException {
        return Files.writeString(temp.resolve("Main.java"), "import com.acme.*; import dev.gangway.*; class Main {"
                + " public static void main(String[] args) { try (CommandQueue queue = Device.host().newQueue()) {"
                + statements + "} } }");
    }

    private Path ownNorm(String constants) throws IOException {
        return Files.writeString(temp.resolve("Norm.java"), "package com.acme; /** Own. */ public enum Norm { /** A. */"
                + constants.replace(",", ", /** More. */") + " }");
    }

    private Path inC(String name, Object source, String headers) {
        Path library = temp.resolve(System.mapLibraryName(name));
        Run.of(Map.of(), "cc", "-shared", "-fPIC", "-I", headers, source, "-o", library).succeeds();
        return library;
    }

    @Test
    void theClassIsTheRecordedOneAndCallsEachKernel() throws IOException {
        bind(AWKWARD).succeeds();
        assertEquals(Files.readString(FIXTURE.resolve("Awkward.java.txt")), Files.readString(generated("Awkward")));
        compile(generated("Awkward"), FIXTURE.resolve("java/Calls.java")).succeeds();
        assertFalse(Files.exists(temp.resolve("classes/com/acme/Awkward$Escaped.class")));
        assertEquals("""
                [4.0, 8.0] SPECIALIZED
                present [4.0, 8.0]
                [3.0, 20.0]
                [510/2, 131070/2, 8589934590/2, 10/2, -2/2, 1/2, 2/2, -14/2]
                [0, 0, 1, 2] 8 [1, 2]
                [0, 1, 3, 4, 5]
                [1, 1, 3, 4, 5]
                [2, 1, 3, 4, 5]
                1
                """, run(AWKWARD, "Calls").out());
    }

    @Test
    void anOwnEnumIsMatchedByNameAndStopsCompilingWhenItDrifts() throws IOException {
        bind(AWKWARD, "--enum", "Norm=com.acme.Norm").succeeds();
        compile(generated("Awkward"), ownNorm("MANHATTAN, MAX_ABS, CUBIC")).fails()
                .says("Only these have a twin: MAX_ABS, MANHATTAN");
        compile(generated("Awkward"), ownNorm("MAX_ABS")).fails().says("case MANHATTAN");
        compile(generated("Awkward"), ownNorm("MANHATTAN, MAX_ABS"), program("float[] top = {0};"
                + " Awkward.topK(queue, Range.of(1), Norm.MANHATTAN, 1, new float[] {3, -4}, top);"
                + " System.out.print(top[0]);")).succeeds();
        assertEquals("7.0", run(AWKWARD, "Main").out());
    }

    @Test
    void knownConstantsAreComparedAtOnceAndMayBeAliases() throws IOException {
        bind(AWKWARD, "--enum", "Norm=com.acme.Norm", "--constants", "Norm=MAX_ABS,CUBIC").fails()
                .says("only in Java: CUBIC", "only in Rust: Manhattan (MANHATTAN in Java)");
        assertFalse(Files.exists(temp.resolve("out")));
        bind(AWKWARD, "--enum", "Norm=com.acme.Norm", "--constants", "Norm=TAXICAB,maxAbs").succeeds();
        compile(generated("Awkward"), ownNorm("TAXICAB, maxAbs")).succeeds();
    }

    @Test
    void aPlugInInCBindsWithItsComments() throws IOException {
        Path library = inC("bit-shifts", "tests/fixtures/kernels/c/shift.c", "rust/kernel/include");
        bind(library).succeeds();
        String source = Files.readString(generated("BitShifts"));
        for (String part : List.of("@param distance how many bits", "/** Towards the highest bit. */",
                ".specializeOn(\"distance\")")) {
            assertTrue(source.contains(part), source);
        }
        compile(generated("BitShifts"), program("int[] values = {3}; BitShifts.shift(queue, Range.of(1),"
                + " BitShifts.Direction.LEFT, 2, values, Var.of(new long[1]).reduce(Reduction.SUM));"
                + " System.out.print(values[0]);")).succeeds();
        assertEquals("12", run(library, "Main").out());
    }

    @Test
    void aPlugInOfTheFirstAbiBinds() throws IOException {
        bind(inC("first", "tests/fixtures/abi-1/every_kind.c", "tests/fixtures/abi-1")).succeeds();
        compile(generated("First"), program("First.spread(queue, Range.of(1), First.Sign.PLUS, 1, new int[2],"
                + " new int[1], new int[1], new int[1], null, null);")).succeeds();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --colour red       | there is no option --colour
            --enum             | --enum needs a value
            --enum Norm        | has no `=`
            --enum Nrom=a.Norm | no kernel takes an enum named "Nrom"; they take Norm, Range, Awkward
            --enum Norm=a;b    | cannot be the name of a Java class
            --constants Norm=A | needs --enum Norm
            --package other    | --package is given twice
            """)
    void aWrongOptionWritesNothing(String options, String message) {
        assertEquals(2, bind(AWKWARD, options.split(" ")).says(message).status());
        assertFalse(Files.exists(temp.resolve("out")));
    }

    @Test
    void aFileThatIsNoPlugInWritesNothing() throws IOException {
        Path plain = inC("plain", Files.writeString(temp.resolve("plain.c"), "int answer = 42;"), ".");
        for (Path file : List.of(plain, Path.of("README.md"), temp.resolve("absent.so"))) {
            Run run = bind(file).says("bind: ", file.getFileName());
            assertEquals(1, run.status());
            assertFalse(run.err().contains("\tat "), run.err());
        }
        assertFalse(Files.exists(temp.resolve("out")));
    }

    @Test
    void aUsersFileIsNotOverwritten() throws IOException {
        Files.createDirectories(generated("Awkward").getParent());
        Files.writeString(generated("Awkward"), "class Mine {}");
        bind(AWKWARD).fails().says("is not a generated file");
        assertEquals("class Mine {}", Files.readString(generated("Awkward")));
    }
}
