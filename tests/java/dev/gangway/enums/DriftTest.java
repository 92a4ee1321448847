package dev.gangway.enums;

import static dev.gangway.enums.Generated.constant;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.EnumSet;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What happens when the Java enum is not quite the Rust one. */
class DriftTest {
    private static final String KEEP_RULE = "-keep enum dev.gangway.enums.Color { *; }";
    private static final Via VIA = Via.JNI_21;

    enum Changed { PINK, AZURE, RED, GRÜN }

    private static void assertContains(String part, String message) {
        assertTrue(message.contains(part), message);
    }

    @ParameterizedTest
    @EnumSource
    void oneErrorListsEveryDifference(Via via) {
        assertEquals("""
                the Java enum dev.gangway.enums.DriftTest$Changed and the Rust enum Color differ:
                  only in Java: PINK, GRÜN
                  only in Rust: DarkGreen
                Make the two agree, or mark a variant with #[java(name)], #[java(alias)] or #[java(catch_all)].""",
                via.failure(IllegalStateException.class, "Color strict read", Changed.class, Changed.RED));
    }

    @ParameterizedTest
    @EnumSource
    void oneCallChecksAllOfALibrarysEnums(Via via) {
        assertEquals("done", via.call("bind_all good", null, null));
        assertEquals("DarkGreen", via.call("Color declared read_unchecked", null, Color.DARK_GREEN));
        String message = via.failure(IllegalStateException.class, "bind_all bad", null, null);
        assertContains("only in Java: TIMED_WAITING\n  only in Rust: Sleeping", message);
        assertContains("the class dev.gangway.enums.Absent of the Rust enum Absent cannot be loaded", message);
        assertContains("call bind_all!", via.failure(IllegalStateException.class, "Absent binding", null, null));
    }

    @Test
    void bindingOnFirstUseIsJustAsStrict() {
        assertContains("Sleeping",
                VIA.failure(IllegalStateException.class, "Drifted from_java", null, Thread.State.NEW));
        assertContains("PINK", VIA.failure(IllegalStateException.class, "Color cache read", null, Changed.RED));
        assertEquals("expected a dev.gangway.enums.Color, but got a dev.gangway.enums.DriftTest$Changed",
                VIA.failure(IllegalArgumentException.class, "Color from_java", null, Changed.RED));
    }

    @Test
    void aCatchAllTakesWhatIsNew() {
        assertEquals("Red", VIA.call("Open strict read", Changed.class, Changed.RED));
        assertEquals("Other", VIA.call("Open strict read", Changed.class, Changed.PINK));
        assertEquals("[Red, Other]", VIA.call("Open strict read_set", Changed.class, EnumSet.allOf(Changed.class)));
        for (String variant : new String[] {"Other", "DarkGreen"}) {
            assertContains("Open." + variant + " has no counterpart", VIA.failure(
                    IllegalArgumentException.class, "Open strict constant " + variant, Changed.class, null));
        }
    }

    @ParameterizedTest
    @EnumSource
    void aLenientBindingFailsOnlyForWhatIsMissing(Via via) {
        assertEquals("Blue", via.call("Color lenient_cache read", null, Changed.AZURE));
        assertSame(Changed.AZURE, via.call("Color lenient_cache constant Blue", Changed.class, null));
        String noVariant = "dev.gangway.enums.DriftTest$Changed.PINK has no counterpart in Color; "
                + "the valid ones are Red, DarkGreen, Blue";
        assertEquals(noVariant,
                via.failure(IllegalArgumentException.class, "Color lenient_cache read", null, Changed.PINK));
        assertEquals(noVariant, via.failure(
                IllegalArgumentException.class, "Color lenient read_set", Changed.class, EnumSet.of(Changed.PINK)));
        for (String operation : new String[] {"constant", "new_array Red", "new_set Red"}) {
            assertEquals("Color.DarkGreen has no counterpart in dev.gangway.enums.DriftTest$Changed; "
                    + "its constants: PINK, AZURE, RED, GRÜN", via.failure(
                    IllegalArgumentException.class, "Color lenient " + operation + " DarkGreen", Changed.class, null));
        }
    }

    @Test
    void anAmbiguousMatchIsRefusedEvenWithACatchAll() {
        Class<?> type = Generated.color("RED, DARK_GREEN, DARKGREEN");
        assertContains("ambiguous: DARK_GREEN is as close to DarkGreen as DARKGREEN is",
                VIA.failure(IllegalStateException.class, "Open strict read", type, constant(type, "RED")));
        assertContains("ambiguous",
                VIA.failure(IllegalArgumentException.class, "Open lenient read", type, constant(type, "DARKGREEN")));
    }

    @Test
    void obfuscatedNamesBringTheProGuardRule() {
        Class<?> type = Generated.color("a, b, c");
        Object a = constant(type, "a");
        assertContains(KEEP_RULE, VIA.failure(IllegalStateException.class, "Color strict read", type, a));
        assertContains(KEEP_RULE, VIA.failure(IllegalStateException.class, "Open strict read", type, a));
        assertContains(KEEP_RULE, VIA.failure(IllegalArgumentException.class, "Open lenient read", type, a));
    }

    @Test
    void aRenamedValuesMethodBringsTheProGuardRule() {
        Map<String, byte[]> classes = Generated.compileColor("RED, DARK_GREEN, BLUE");
        classes.replaceAll((name, bytes) -> new String(bytes, ISO_8859_1).replace("values", "shrunk")
                .getBytes(ISO_8859_1));
        assertContains(KEEP_RULE,
                VIA.failure(IllegalStateException.class, "Color strict uses_fields", Generated.color(classes), null));
    }

    @Test
    void aFailingInitializerGoesOnUnchanged() {
        Class<?> type = Generated.color("RED; static final int X = Integer.parseInt(\"x\");");
        VIA.failure(ExceptionInInitializerError.class, "Color lenient uses_fields", type, null);
    }

    @Test
    void anEnumWithoutConstantsBindsLeniently() {
        assertContains("it has no constants",
                VIA.failure(IllegalArgumentException.class, "Color lenient constant Red", Generated.color(""), null));
    }

    @ParameterizedTest
    @EnumSource
    void onlyAnEnumClassBinds(Via via) {
        for (Class<?> type : new Class<?>[] {String.class, int.class, Enum.class, Color.RED.getClass()}) {
            assertEquals(type.getName() + " is not an enum class",
                    via.failure(IllegalArgumentException.class, "Color lenient_cache constant Red", type, null));
        }
        assertEquals("expected an enum's Class, but got a java.lang.String",
                via.failure(IllegalArgumentException.class, "Color strict read", "Color", null));
        via.failure(NullPointerException.class, "Color strict read", null, null);
        assertEquals("expected a constant of an enum, but got a java.lang.String",
                via.failure(IllegalArgumentException.class, "Color lenient_cache read", null, "RED"));
    }
}
