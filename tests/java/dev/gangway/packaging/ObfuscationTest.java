package dev.gangway.packaging;

import static org.junit.jupiter.api.Assertions.assertFalse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sample.Application;
import sample.NestedEnum;

/** The keep rules in the jar are all that an application needs. */
@Tag("packaging")
class ObfuscationTest {
    private static final String JDK = System.getProperty("java.home");

    @TempDir
    Path temp;
    private Map<String, byte[]> entries;
    private Path input;
    private Path output;
    private Path ownRules;

    @BeforeEach
    void packTheApplication() throws IOException {
        entries = Dist.withApplication();
        input = Dist.write(entries, temp.resolve("in.jar"));
        output = temp.resolve("out.jar");
        ownRules = Files.writeString(temp.resolve("application.pro"),
                "-keep class sample.Application { public static void main(java.lang.String[]); }");
    }

    @Test
    void proguard() throws IOException {
        Path modules = Path.of(JDK, "jmods");
        Dist.require(Files.exists(modules), "a JDK with jmods");
        List<String> libraries = Stream.of("java.base.jmod", "jdk.jfr.jmod")
                .map(name -> "-libraryjars " + modules.resolve(name) + "(!**.jar;!module-info.class)").toList();
        Path rules = Files.write(temp.resolve("gangway.pro"), entries.get("META-INF/proguard/gangway.pro"));
        Run.java("-cp", System.getProperty("gangway.test.proguard"), "proguard.ProGuard", "-injars", input,
                "-outjars", output, libraries, "-include", ownRules, "-include", rules).succeeds();
        runsObfuscated();
    }

    @Test
    void r8FindsTheRulesByItself() throws IOException {
        runR8();
        runsObfuscated();
    }

    @Test
    void keepnamesIsEnoughForANestedEnumInAKernel() throws IOException {
        Dist.write(Dist.with(NestedEnum.class), input);
        Files.writeString(ownRules, """
                -keep class sample.NestedEnum { public static void main(java.lang.String[]); }
                -keepnames enum sample.**
                """);
        runR8();
        Run.java(Dist.NATIVE_ACCESS, "-cp", output, "sample.NestedEnum").succeeds().says("two enums named Shape;");
    }

    private void runR8() throws IOException {
        Run.java("-cp", System.getProperty("gangway.test.r8"), "com.android.tools.r8.R8", "--release", "--classfile",
                "--lib", JDK, "--pg-conf", ownRules, "--output", output, input).succeeds();
    }

    private void runsObfuscated() throws IOException {
        assertFalse(Dist.entries(output).containsKey("sample/Application$Processor.class"), "nothing was renamed");
        Run.java(Dist.NATIVE_ACCESS, "-cp", output, "sample.Application").succeeds().says(Application.ANSWER);
    }
}
