package dev.gangway.stress;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.Attribute;
import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.DeviceBuffer;
import dev.gangway.DeviceType;
import dev.gangway.FinishAction;
import dev.gangway.Kernel;
import dev.gangway.Kernels;
import dev.gangway.LogLevel;
import dev.gangway.QueueAction;
import dev.gangway.QueuePool;
import dev.gangway.QueueTask;
import dev.gangway.Range;
import dev.gangway.SpecializationKind;
import dev.gangway.Var;
import dev.gangway.pool.Pools;
import dev.gangway.support.TestDevices;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** Random values of each type that the API takes: some sound, some not, and some that earlier calls returned. */
final class RandomValues {
    private static final int KEPT = 6;
    private static final int LENGTH = 64;
    private static final String SOURCE = "__kernel void first(int n, __global float* a) { }";

    private final Map<Class<?>, List<?>> fixed = new HashMap<>();
    private final Map<Class<?>, AtomicReferenceArray<Object>> kept = new HashMap<>();
    private final List<Device> devices = List.of(Device.host(), TestDevices.requireOpenCl());
    private final List<float[]> floats = List.of(new float[LENGTH], new float[LENGTH], new float[1], new float[0]);
    private final boolean buildsKernels;

    /** Kernels that calls return are kept only if asked for, because each takes a build. */
    RandomValues(boolean buildsKernels) {
        this.buildsKernels = buildsKernels;
        QueueTask<Object> launches = queue -> {
            Pools.enqueue(queue);
            return queue;
        };
        QueueTask<Object> fails = queue -> {
            throw new IllegalStateException("a task's own failure");
        };
        ByteBuffer direct = ByteBuffer.allocateDirect(4 * LENGTH).order(ByteOrder.nativeOrder());
        fix(int.class, Integer.MIN_VALUE, -1, 0, 1, 1, 2, 2, 3, Integer.MAX_VALUE);
        fix(long.class, Long.MIN_VALUE, -1L, 0L, 0L, 0L, 1L, 1L, 8L, 8L, 64L, 1L << 50, Long.MAX_VALUE);
        fix(Number.class, 0, 1, -1L, 300, 2f, 0.5, Double.NaN);
        fix(boolean.class, true, false);
        fix(String.class, "", "first", "a", "n", "radius", "CPU", "FLUSH", "create", "LOG_INFO", "GENERIC", "-DA=1",
                "a\0b", "\ud800", "%s {0}", SOURCE);
        fix(Class.class, float.class, float.class, int.class, byte.class, boolean.class, String.class,
                DeviceType.class, FinishAction.class, Attribute.class, LogLevel.class, SpecializationKind.class);
        fix(Enum.class, DeviceType.GPU, FinishAction.FLUSH, Attribute.create, LogLevel.LOG_INFO,
                SpecializationKind.GENERIC, TimeUnit.DAYS);
        fix(Path.class, Path.of(""), Path.of("no-such-library.so"), Pools.FIXTURE);
        fix(Duration.class, Duration.ZERO, Duration.ofSeconds(-1), Duration.ofMillis(1), Duration.ofDays(1L << 40));
        fix(Buffer.class, direct, direct.asFloatBuffer(), direct.asFloatBuffer().asReadOnlyBuffer(),
                ByteBuffer.allocate(4 * LENGTH), FloatBuffer.wrap(floats.get(0), 8, 16));
        fix(Set.class, Set.of(), EnumSet.of(Attribute.isPresent), EnumSet.allOf(Attribute.class));
        fix(List.class, List.of(), devices, devices.subList(0, 1), Arrays.asList((Device) null));
        fix(Collection.class, List.of(), List.of(launches, fails), Arrays.asList(launches, null));
        fix(QueueTask.class, launches, fails);
        fix(QueueAction.class, (QueueAction) Pools::enqueue, (QueueAction) CommandQueue::close);
        fix(BiConsumer.class, (BiConsumer<LogLevel, String>) (level, text) -> Device.host().allocatedBytes());
        fix(Kernel.class, Kernels.SAXPY, Kernels.SDOT, Kernels.SGEMM, Kernels.CONVOLVE);
        fix(Range.class, Range.of(LENGTH), Range.of(8, 8), Range.of(0));
        fix(Device.class, devices.toArray());
        fixed.put(float[].class, floats);
        for (Class<?> type : List.of(double.class, long.class, short.class, byte.class, char.class,
                boolean.class)) {
            fix(type.arrayType(), Array.newInstance(type, LENGTH), Array.newInstance(type, 0));
        }
        CommandQueue queue = Device.host().newQueue();
        QueuePool pool = Pools.onHost(1).build();
        Object[] first = {queue, queue.data(), queue.stats(), Device.host().allocate(float.class, LENGTH),
            Var.of(floats.get(0)), Range.of(1), Kernels.SAXPY, Device.selector(), QueuePool.builder(), pool,
            pool.local(own -> 0), pool.stats()};
        for (Object value : first) {
            kept.put(value.getClass(), new AtomicReferenceArray<>(Collections.nCopies(KEPT, value).toArray()));
        }
    }

    private void fix(Class<?> type, Object... values) {
        fixed.put(type, List.of(values));
    }

    private static <T> T pick(List<T> values, Random random) {
        return values.get(random.nextInt(values.size()));
    }

    /** Makes a result available to later calls. What it replaces is dropped, open or not. */
    void keep(Object result, Random random) {
        AtomicReferenceArray<Object> values = result == null ? null : kept.get(result.getClass());
        if (values != null && (!(result instanceof Kernel) || buildsKernels && random.nextInt(2000) == 0)) {
            Object replaced = values.getAndSet(random.nextInt(KEPT), result);
            if (replaced instanceof QueuePool pool && random.nextInt(20) > 0) {
                pool.close();
            }
        }
    }

    Object of(Class<?> type, Random random) {
        if (type == Buffer.class && random.nextBoolean()) {
            // The fixed ones are soon wrapped for good.
            return ByteBuffer.allocateDirect(4 * LENGTH).order(ByteOrder.nativeOrder()).asFloatBuffer();
        } else if (type == Var.class && random.nextBoolean()) {
            Var data = Var.of(pick(floats, random));
            return pick(List.of(data, data.copyIn(), data.copyOut(), data.present(), data.delete(), data.toHost(),
                    data.useDevice()), random);
        } else if (kept.containsKey(type) && (!fixed.containsKey(type) || random.nextBoolean())) {
            return kept.get(type).get(random.nextInt(KEPT));
        } else if (fixed.containsKey(type)) {
            return pick(fixed.get(type), random);
        } else if (type.isEnum()) {
            return pick(List.of(type.getEnumConstants()), random);
        } else if (type == Object.class) {
            return of(pick(List.of(int.class, long.class, float[].class, Var.class, DeviceBuffer.class, Buffer.class,
                    String.class, Kernels.Edge.class), random), random);
        }
        assertTrue(type.isArray(), () -> "add values of " + type + " to this class");
        Object array = Array.newInstance(type.componentType(), random.nextInt(4));
        for (int i = 0; i < Array.getLength(array); i++) {
            Array.set(array, i, orNull(type.componentType(), random));
        }
        return array;
    }

    private Object orNull(Class<?> type, Random random) {
        return !type.isPrimitive() && random.nextInt(20) == 0 ? null : of(type, random);
    }

    Object[] argumentsFor(Method method, Random random) {
        if (method.getName().equals("launch") && random.nextInt(4) > 0) {
            Object[] saxpy = {2f, of(Var.class, random), of(Var.class, random)};
            return new Object[] {Kernels.SAXPY, of(Range.class, random), saxpy};
        }
        if (method.getName().equals("copy") && method.getParameterCount() > 0 && random.nextBoolean()) {
            Object buffer = of(DeviceBuffer.class, random);
            return new Object[] {buffer, 0L, buffer, (long) random.nextInt(2), (long) random.nextInt(8)};
        }
        return Stream.of(method.getParameterTypes()).map(type -> orNull(type, random)).toArray();
    }
}
