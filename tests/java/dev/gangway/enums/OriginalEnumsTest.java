package dev.gangway.enums;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.Attribute;
import dev.gangway.DeviceType;
import dev.gangway.FinishAction;
import dev.gangway.LogLevel;
import dev.gangway.SpecializationKind;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** {@code from} and {@code to} with the enums of the published jars that gradle/enum-tests.gradle names. */
class OriginalEnumsTest {
    private static final String TRUFFLE =
            "com.oracle.truffle.dsl.processor.model.SpecializationData$SpecializationKind";
    private static final Map<String, String> RENAMED = Map.of("ACCELERATOR", "ACCELEARTOR", "FALLBACK", "GENERIC");

    enum OmniWithoutDeviceptr {
        isPresent, isPresentOr, create, delete, copyHostToDevice, copyDeviceToHost, isFirstprivate, isPrivate, isCache,
        isUseDevice, isReduction
    }

    enum OmniWithoutDelete {
        isPresent, isPresentOr, create, copyHostToDevice, copyDeviceToHost, isFirstprivate, isPrivate, isCache,
        isUseDevice, isReduction
    }

    @Test
    void jMonkeyEngineDeviceType() throws Exception {
        Class<?> original = load("jme", "com.jme3.opencl.Device$DeviceType");
        assertEquals(names(DeviceType.class), names(original));
        roundTrip(original, DeviceType::from, DeviceType::to);
    }

    @Test
    void jogAmpFinishAction() throws Exception {
        Class<?> original = load("jocl", "com.jogamp.opencl.util.concurrent.CLCommandQueuePool$FinishAction");
        assertEquals(names(FinishAction.class), names(original));
        roundTrip(original, FinishAction::from, FinishAction::to);
    }

    @Test
    void jogAmpDeviceTypeInItsOwnOrderAndSpelling() throws Exception {
        Class<?> original = load("jocl", "com.jogamp.opencl.CLDevice$Type");
        assertEquals(List.of("CPU", "GPU", "ACCELERATOR", "DEFAULT", "ALL"), names(original));
        roundTrip(original, DeviceType::from, DeviceType::to);
    }

    @Test
    void jCudaLogLevel() throws Exception {
        Class<?> original = load("jcuda", "jcuda.LogLevel");
        assertEquals(names(LogLevel.class), names(original));
        roundTrip(original, LogLevel::from, LogLevel::to);
    }

    @Test
    void truffleSpecializationKindOfTwoReleasesAtOnce() throws Exception {
        Class<?> old = load("oldTruffle", TRUFFLE);
        Class<?> later = load("newTruffle", TRUFFLE);
        assertEquals(names(SpecializationKind.class), names(old));
        assertTrue(names(later).contains("FALLBACK"));
        for (Class<?> original : List.of(old, later, old)) {
            roundTrip(original, SpecializationKind::from, SpecializationKind::to);
        }
    }

    @Test
    void omniAttributeInItsOldShapes() {
        roundTrip(OmniWithoutDeviceptr.class, Attribute::from, Attribute::to);
        roundTrip(OmniWithoutDelete.class, Attribute::from, Attribute::to);
        assertNames(() -> Attribute.isDeviceptr.to(OmniWithoutDeviceptr.class), "isDeviceptr", "isReduction");
        assertNames(() -> Attribute.delete.to(OmniWithoutDelete.class), "delete", "copyHostToDevice");
    }

    @Test
    void aConstantWithoutACounterpartIsNamedBesideTheValidOnes() {
        assertNames(() -> FinishAction.from(Thread.State.BLOCKED), "BLOCKED", "DO_NOTHING, FLUSH, FINISH");
        assertThrows(NullPointerException.class, () -> FinishAction.from(null));
        assertThrows(NullPointerException.class, () -> FinishAction.FLUSH.to(null));
    }

    private static void assertNames(Runnable conversion, String missing, String valid) {
        String message = assertThrows(IllegalArgumentException.class, conversion::run).getMessage();
        assertTrue(message.contains(missing) && message.contains(valid), message);
    }

    // The original's type is known only at run time, so another enum stands in for it.
    @SuppressWarnings("unchecked")
    private static <G extends Enum<G>> void roundTrip(
            Class<?> original, Function<Enum<?>, G> from, BiFunction<G, Class<Via>, Object> to) {
        for (Object constant : original.getEnumConstants()) {
            String name = ((Enum<?>) constant).name();
            G ours = from.apply((Enum<?>) constant);
            assertEquals(RENAMED.getOrDefault(name, name), ours.name());
            assertSame(constant, to.apply(ours, (Class<Via>) original));
        }
    }

    private static List<String> names(Class<?> type) {
        return Arrays.stream(type.getEnumConstants()).map(constant -> ((Enum<?>) constant).name()).toList();
    }

    private static Class<?> load(String project, String name) throws IOException, ClassNotFoundException {
        URL jar = Path.of(System.getProperty("gangway.test.original." + project)).toUri().toURL();
        // Left open: reflection may load the enclosing class later.
        return Class.forName(name, true, new URLClassLoader(new URL[] {jar}, ClassLoader.getPlatformClassLoader()));
    }
}
