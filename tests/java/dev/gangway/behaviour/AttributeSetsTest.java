package dev.gangway.behaviour;

import static dev.gangway.Attribute.copyDeviceToHost;
import static dev.gangway.Attribute.copyHostToDevice;
import static dev.gangway.Attribute.create;
import static dev.gangway.Attribute.delete;
import static dev.gangway.Attribute.isCache;
import static dev.gangway.Attribute.isDeviceptr;
import static dev.gangway.Attribute.isFirstprivate;
import static dev.gangway.Attribute.isPresent;
import static dev.gangway.Attribute.isPresentOr;
import static dev.gangway.Attribute.isPrivate;
import static dev.gangway.Attribute.isReduction;
import static dev.gangway.Attribute.isUseDevice;
import static dev.gangway.behaviour.Ints.assertInts;
import static dev.gangway.behaviour.Ints.ints;
import static dev.gangway.behaviour.Twins.ACCUMULATE;
import static dev.gangway.behaviour.Twins.BUMP_FIRST;
import static dev.gangway.behaviour.Twins.FOLD;
import static dev.gangway.behaviour.Twins.LOOK_UP;
import static dev.gangway.behaviour.Twins.add;
import static dev.gangway.behaviour.Twins.onDevice;
import static dev.gangway.support.Checks.refused;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.Attribute;
import dev.gangway.CommandQueue;
import dev.gangway.DataException;
import dev.gangway.DataRegion;
import dev.gangway.Device;
import dev.gangway.DeviceBuffer;
import dev.gangway.Range;
import dev.gangway.Reduction;
import dev.gangway.Var;
import dev.gangway.support.OnEveryDevice;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** Gives each of the 4,096 sets of attributes to each call that takes a Var, on absent and on present data. */
@SuppressWarnings("try")
class AttributeSetsTest {
    private static final Set<Attribute> NONE = Set.of();
    private static final Set<Attribute> COPY = Set.of(isPresentOr, create, copyHostToDevice, copyDeviceToHost);
    private static final Set<Attribute> COPY_IN = Set.of(isPresentOr, create, copyHostToDevice);
    private static final Set<Attribute> COPY_OUT = Set.of(isPresentOr, create, copyDeviceToHost);
    private static final Set<Attribute> CREATE = Set.of(isPresentOr, create);
    private static final Set<Attribute> PRESENT = Set.of(isPresent);
    private static final Set<Attribute> DELETE = Set.of(delete);
    private static final Set<Attribute> TO_DEVICE = Set.of(copyHostToDevice);
    private static final Set<Attribute> TO_HOST = Set.of(copyDeviceToHost);
    private static final Set<Attribute> USE_DEVICE = Set.of(isPresent, isUseDevice);
    private static final Set<Set<Attribute>> MAPPING = Set.of(NONE, PRESENT, COPY, COPY_IN, COPY_OUT, CREATE,
            strict(COPY), strict(COPY_IN), strict(COPY_OUT), strict(CREATE));
    private static final Set<Set<Attribute>> CACHING = Set.of(Set.of(isCache), Set.of(isCache, isPresent),
            Set.of(isCache, isPresentOr, create, copyHostToDevice), Set.of(isCache, create, copyHostToDevice));

    private static final int IN_JAVA = 3;
    private static final int ON_DEVICE = 50;

    /** One call with one set. Its array has one element. */
    private record Trial(CommandQueue queue, Set<Attribute> set, int[] array, boolean present) {
        Var var() {
            return Var.of(array).with(set);
        }

        boolean copies(Attribute direction) {
            return set.isEmpty() || set.contains(direction);
        }

        boolean clashes() {
            return present ? set.contains(create) && !set.contains(isPresentOr) : set.contains(isPresent);
        }

        /** What a kernel should find under a clause that maps. */
        int mappedValue() {
            return present ? ON_DEVICE : copies(copyHostToDevice) || set.contains(isCache) ? IN_JAVA : 0;
        }

        int deviceValue() {
            return onDevice(queue, array)[0];
        }

        /** Whether the call ran. If {@code clash}, it must throw instead. */
        boolean ran(boolean clash, Runnable call) {
            if (clash) {
                refused(DataException.class, call::run);
                assertUntouched();
            } else {
                call.run();
            }
            return !clash;
        }

        void assertUntouched() {
            assertEquals(IN_JAVA, array[0]);
            assertEquals(present, queue.device().isPresent(Var.of(array)));
        }
    }

    private static Set<Attribute> strict(Set<Attribute> set) {
        return set.stream().filter(attribute -> attribute != isPresentOr).collect(Collectors.toSet());
    }

    private static List<Set<Attribute>> everySet() {
        return IntStream.range(0, 4096).mapToObj(bits -> Arrays.stream(Attribute.values())
                .filter(attribute -> (bits >> attribute.ordinal() & 1) == 1).collect(Collectors.toSet())).toList();
    }

    /** Checks the meaning of each valid set, and that every other is refused and changes nothing. */
    private static void check(CommandQueue queue, Set<Set<Attribute>> valid, Consumer<Trial> call,
            Consumer<Trial> meaning) {
        for (boolean present : new boolean[] {false, true}) {
            int[] shared = prepare(queue, present);
            for (Set<Attribute> set : everySet()) {
                Trial trial = new Trial(queue, set, valid.contains(set) ? prepare(queue, present) : shared, present);
                try {
                    if (valid.contains(set)) {
                        meaning.accept(trial);
                        queue.forceExit(Var.of(trial.array).delete());
                    } else {
                        assertNamed(set, () -> call.accept(trial));
                        trial.assertUntouched();
                    }
                } catch (RuntimeException | AssertionError e) {
                    throw new AssertionError(set + " on " + (present ? "present" : "absent") + " data: " + e, e);
                }
            }
            queue.exit(Var.of(shared).copyOut());
            assertInts(shared, present ? ON_DEVICE : IN_JAVA);
        }
    }

    private static void assertNamed(Set<Attribute> set, Executable call) {
        String message = assertThrows(IllegalArgumentException.class, call).getMessage();
        assertTrue(set.isEmpty() || set.stream().map(Attribute::name).anyMatch(message::contains), message);
    }

    private static int[] prepare(CommandQueue queue, boolean present) {
        int[] array = {ON_DEVICE};
        if (present) {
            queue.enter(Var.of(array).copyIn());
        }
        array[0] = IN_JAVA;
        return array;
    }

    @OnEveryDevice
    void inData(CommandQueue queue) {
        check(queue, MAPPING, trial -> queue.data(trial.var()), trial -> trial.ran(trial.clashes(), () -> {
            try (DataRegion region = queue.data(trial.var())) {
                assertEquals(trial.mappedValue(), trial.deviceValue());
                add(queue, 100, 1, Var.of(trial.array).present());
            }
            boolean back = !trial.present && trial.copies(copyDeviceToHost);
            assertInts(trial.array, back ? trial.mappedValue() + 100 : IN_JAVA);
            assertEquals(trial.present, queue.device().isPresent(Var.of(trial.array)));
        }));
    }

    @OnEveryDevice
    void inLaunch(CommandQueue queue) {
        Set<Set<Attribute>> valid = new HashSet<>(MAPPING);
        valid.addAll(CACHING);
        valid.addAll(List.of(Set.of(isPrivate), Set.of(isFirstprivate), Set.of(isReduction),
                Set.of(isReduction, isPresent)));
        check(queue, valid, AttributeSetsTest::launch, trial -> trial.ran(trial.clashes(), () -> {
            int seen = launch(trial);
            if (trial.set.contains(isReduction)) {
                boolean staysOnDevice = trial.set.contains(isPresent);
                int sum = (staysOnDevice ? trial.mappedValue() : IN_JAVA) + 7;
                assertInts(trial.array, staysOnDevice ? IN_JAVA : sum);
                if (trial.present) {
                    assertEquals(sum, trial.deviceValue());
                }
            } else if (trial.set.contains(isPrivate) || trial.set.contains(isFirstprivate)) {
                assertEquals(trial.set.contains(isPrivate) ? 0 : IN_JAVA, seen);
                trial.assertUntouched();
            } else {
                assertEquals(trial.mappedValue(), seen);
                boolean back = !trial.present && trial.copies(copyDeviceToHost);
                assertInts(trial.array, back ? trial.mappedValue() + 1 : IN_JAVA);
            }
            assertEquals(trial.present, queue.device().isPresent(Var.of(trial.array)));
        }));
    }

    /** Launches kernels whose parameter suits the set, and returns the value that the Var showed them. */
    private static int launch(Trial trial) {
        int[] seen = {0};
        Range one = Range.of(1).group(1);
        if (trial.set.contains(isReduction)) {
            trial.queue.launch(FOLD, Range.of(1), ints(7), trial.var());
        } else if (trial.set.contains(isPrivate) || trial.set.contains(isFirstprivate)) {
            trial.queue.launch(BUMP_FIRST, one, trial.var(), seen);
            return seen[0] - 1;
        } else if (trial.set.contains(isCache)) {
            trial.queue.launch(LOOK_UP, Range.of(1), 1, trial.var(), seen);
        } else {
            trial.queue.launch(ACCUMULATE, Range.of(1), trial.var(), seen);
            add(trial.queue, 1, 1, trial.var());
        }
        return seen[0];
    }

    @OnEveryDevice
    void inEnter(CommandQueue queue) {
        Set<Set<Attribute>> valid = Set.of(COPY_IN, CREATE, strict(COPY_IN), strict(CREATE));
        check(queue, valid, trial -> queue.enter(trial.var()), trial -> trial.ran(trial.clashes(), () -> {
            queue.enter(trial.var());
            assertEquals(trial.mappedValue(), trial.deviceValue());
            queue.exit(Var.of(trial.array).delete());
            trial.assertUntouched();
        }));
    }

    @OnEveryDevice
    void inExitAndForceExit(CommandQueue queue) {
        for (Consumer<Var> exit : List.<Consumer<Var>>of(queue::exit, queue::forceExit)) {
            check(queue, Set.of(COPY_OUT, strict(COPY_OUT), DELETE), trial -> exit.accept(trial.var()), trial -> {
                exit.accept(trial.var());
                assertInts(trial.array, trial.present && trial.copies(copyDeviceToHost) ? ON_DEVICE : IN_JAVA);
                assertFalse(queue.device().isPresent(Var.of(trial.array)));
            });
        }
    }

    @OnEveryDevice
    void inUpdate(CommandQueue queue) {
        check(queue, Set.of(TO_DEVICE, TO_HOST), trial -> queue.update(trial.var()), trial -> {
            if (trial.ran(!trial.present, () -> queue.update(trial.var()))) {
                int expected = trial.set.equals(TO_HOST) ? ON_DEVICE : IN_JAVA;
                assertInts(ints(trial.array[0], trial.deviceValue()), expected, expected);
            }
        });
    }

    @OnEveryDevice
    void inBuffer(CommandQueue queue) {
        check(queue, Set.of(USE_DEVICE), trial -> queue.buffer(trial.var()), trial -> trial.ran(trial.clashes(), () -> {
            try (DeviceBuffer view = queue.buffer(trial.var())) {
                assertInts(onDevice(queue, view), ON_DEVICE);
            }
        }));
    }

    @OnEveryDevice
    void inWriteAndRead(Device device, CommandQueue queue) {
        try (DeviceBuffer buffer = device.allocate(int.class, 1)) {
            check(queue, Set.of(NONE, TO_DEVICE), trial -> queue.write(buffer, 0, trial.var()), trial -> {
                queue.write(buffer, 0, trial.var());
                add(queue, 1, 1, buffer);
                assertInts(onDevice(queue, buffer), IN_JAVA + 1);
            });
            check(queue, Set.of(NONE, TO_HOST), trial -> queue.read(buffer, 0, trial.var()), trial -> {
                queue.read(buffer, 0, trial.var());
                assertInts(trial.array, IN_JAVA + 1);
            });
        }
    }

    @OnEveryDevice
    void onADeviceBuffer(Device device, CommandQueue queue) {
        try (DeviceBuffer buffer = device.allocate(int.class, 1)) {
            for (Set<Attribute> set : everySet()) {
                if (Set.of(isDeviceptr).containsAll(set)) {
                    queue.data(Var.of(buffer).with(set)).close();
                    add(queue, 1, 1, Var.of(buffer).with(set));
                } else {
                    assertNamed(set, () -> queue.data(Var.of(buffer).with(set)));
                    assertNamed(set, () -> add(queue, 1, 1, Var.of(buffer).with(set)));
                }
                for (Consumer<Var> call : List.<Consumer<Var>>of(queue::enter, queue::exit, queue::update)) {
                    assertNamed(set, () -> call.accept(Var.of(buffer).with(set)));
                }
            }
            assertInts(onDevice(queue, buffer), 2);
        }
    }

    @Test
    void eachShorthandAddsItsRowOfTheTable() {
        Var var = Var.of(new int[1]);
        assertEquals(COPY, var.copy().attributes());
        assertEquals(COPY_IN, var.copyIn().attributes());
        assertEquals(COPY_OUT, var.copyOut().attributes());
        assertEquals(CREATE, var.create().attributes());
        assertEquals(PRESENT, var.present().attributes());
        assertEquals(DELETE, var.delete().attributes());
        assertEquals(TO_DEVICE, var.toDevice().attributes());
        assertEquals(TO_HOST, var.toHost().attributes());
        assertEquals(USE_DEVICE, var.useDevice().attributes());
        assertEquals(Set.of(isPrivate), var.asPrivate().attributes());
        assertEquals(Set.of(isFirstprivate), var.firstPrivate().attributes());
        assertEquals(Set.of(isCache), var.cache().attributes());
        assertEquals(Set.of(isReduction), var.reduce(Reduction.MAX).attributes());
        assertEquals(Set.of(isPrivate), Var.local(int.class, 1).attributes());
        assertEquals(COPY, var.copyIn().section(0, 1).copyOut().attributes());
        assertEquals(CREATE, var.with(create).with(EnumSet.of(isPresentOr)).attributes());
        assertEquals(NONE, var.attributes(), "a Var is immutable");
        try (DeviceBuffer buffer = Device.host().allocate(int.class, 1)) {
            assertEquals(Set.of(isDeviceptr), Var.of(buffer).attributes());
        }
    }

    @Test
    void aVarKeepsNoLinkToTheSetItWasGiven() {
        Set<Attribute> given = EnumSet.of(create);
        Var var = Var.of(new int[1]).with(given);
        given.add(delete);
        assertEquals(Set.of(create), var.attributes());
    }
}
