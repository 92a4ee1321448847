package dev.gangway.stress;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.Attribute;
import dev.gangway.CommandQueue;
import dev.gangway.DataException;
import dev.gangway.DataRegion;
import dev.gangway.Device;
import dev.gangway.DeviceBuffer;
import dev.gangway.DeviceException;
import dev.gangway.DeviceSelector;
import dev.gangway.DeviceType;
import dev.gangway.FinishAction;
import dev.gangway.Gangway;
import dev.gangway.Kernel;
import dev.gangway.KernelException;
import dev.gangway.LogLevel;
import dev.gangway.NoSuchDeviceException;
import dev.gangway.PoolStats;
import dev.gangway.QueueLocal;
import dev.gangway.QueuePool;
import dev.gangway.QueueStats;
import dev.gangway.Range;
import dev.gangway.SpecializationKind;
import dev.gangway.Var;
import dev.gangway.support.ChildJvm;
import dev.gangway.support.TestDevices;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.ReadOnlyBufferException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Calls every public method from several threads, with random arguments, on objects that others may have closed. */
@Timeout(value = 30, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class RandomCallsTest {
    private static final List<Class<?>> API = List.of(Gangway.class, Device.class, DeviceSelector.class,
            CommandQueue.class, DataRegion.class, Var.class, DeviceBuffer.class, Range.class, Kernel.class,
            QueueStats.class, QueuePool.class, QueuePool.Builder.class, QueueLocal.class, PoolStats.class,
            DeviceType.class, FinishAction.class, Attribute.class, LogLevel.class, SpecializationKind.class);
    /** By exact class, so that an {@code ArrayIndexOutOfBoundsException} or a Rust panic does not pass. */
    private static final Set<Class<?>> DOCUMENTED = Set.of(NullPointerException.class, IllegalArgumentException.class,
            IndexOutOfBoundsException.class, IllegalStateException.class, ReadOnlyBufferException.class,
            RejectedExecutionException.class, NoSuchDeviceException.class, DataException.class, KernelException.class,
            DeviceException.class, IOException.class, NoSuchFileException.class);

    @Test
    void briefly() {
        inChild(40, false);
    }

    @Test
    @Tag("slow")
    void atLength() {
        System.out.print(inChild(1000, true));
    }

    private static String inChild(int rounds, boolean buildsKernels) {
        TestDevices.requireOpenCl();
        // An empty logging configuration has no handler, which silences the default sink.
        return new ChildJvm().options("-Xcheck:jni", "-Djava.util.logging.config.file=/dev/null")
                .passes(() -> callAll(rounds, buildsKernels)).neverSays("in native method").output();
    }

    private static void callAll(int rounds, boolean buildsKernels) {
        List<Method> methods = API.stream().flatMap(type -> Stream.of(type.getDeclaredMethods()))
                .filter(method -> Modifier.isPublic(method.getModifiers()) && !method.isSynthetic())
                .sorted(Comparator.comparing(Method::toString)).toList();
        RandomValues values = new RandomValues(buildsKernels);
        Set<Method> returned = ConcurrentHashMap.newKeySet();
        LongAdder refusals = new LongAdder();
        Stress.onThreads(4, thread -> {
            Random random = new Random(Stress.SEED + thread);
            List<Method> order = new ArrayList<>(methods);
            for (int round = 0; round < rounds; round++) {
                Collections.shuffle(order, random);
                for (Method method : order) {
                    if (call(method, values, random)) {
                        returned.add(method);
                    } else {
                        refusals.increment();
                    }
                }
            }
        });
        // Calls that are always refused would prove little.
        assertTrue(returned.size() > 0.95 * methods.size(),
                () -> "never returned: " + methods.stream().filter(method -> !returned.contains(method)).toList());
        Stress.report("%,d random calls of %d methods; %,d were refused", 4L * rounds * methods.size(), methods.size(),
                refusals.sum());
    }

    private static boolean call(Method method, RandomValues values, Random random) {
        Object target = Modifier.isStatic(method.getModifiers()) ? null : values.of(method.getDeclaringClass(), random);
        Object[] arguments = values.argumentsFor(method, random);
        try {
            Object result = method.invoke(target, arguments);
            values.keep(result, random);
            if (result instanceof CompletableFuture<?> future && target instanceof CommandQueue) {
                Throwable failure = future.handle((none, thrown) -> thrown).join();
                assertTrue(failure == null || DOCUMENTED.contains(failure.getClass()), () -> method + ": " + failure);
            }
            return true;
        } catch (InvocationTargetException e) {
            if (!DOCUMENTED.contains(e.getCause().getClass())) {
                throw new AssertionError(method + " with " + Arrays.deepToString(arguments), e.getCause());
            }
            return false;
        } catch (IllegalAccessException e) {
            throw new AssertionError(e);
        }
    }
}
