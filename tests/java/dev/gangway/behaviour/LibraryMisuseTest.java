package dev.gangway.behaviour;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.CommandQueue;
import dev.gangway.DataException;
import dev.gangway.DataRegion;
import dev.gangway.Var;
import dev.gangway.library.Blas;
import dev.gangway.library.Bulk;
import dev.gangway.library.Layers;
import dev.gangway.library.Matrix;
import dev.gangway.library.Search;
import dev.gangway.support.OnEveryDevice;
import dev.gangway.support.TestDevices;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.nio.ReadOnlyBufferException;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;

/** Calls the library with random views of a few small arrays. Each call works, or throws what is documented. */
class LibraryMisuseTest {
    private static final Set<Class<?>> DOCUMENTED = Set.of(IllegalArgumentException.class, DataException.class,
            ReadOnlyBufferException.class);
    private static final int LENGTH = 24;

    private final Random random = new Random(14);
    private final List<Var> data = List.of(Var.of(new float[LENGTH]), Var.of(new int[LENGTH]),
            Var.of(new float[LENGTH]), Var.of(new float[LENGTH]), Var.of(new int[LENGTH]), Var.of(new long[LENGTH]),
            Var.of(new byte[LENGTH]), Var.of(ByteBuffer.allocateDirect(4 * LENGTH).asFloatBuffer()),
            Var.of(ByteBuffer.allocateDirect(4 * LENGTH + 1).position(1).asReadOnlyBuffer()).as(float.class));

    private int side(int usual) {
        return random.nextInt(8) == 0 ? random.nextInt(4) : usual;
    }

    private Var var(int length) {
        Var var = data.get(random.nextInt(data.size())).section(random.nextInt(LENGTH - length + 1), length);
        return switch (random.nextInt(24)) {
            case 0 -> var.present();
            case 1 -> var.copyIn();
            case 2 -> var.copyOut();
            case 3 -> var.toHost();
            default -> var;
        };
    }

    private Matrix matrix(int usual, int count) {
        Matrix block = Matrix.of(var(16), 3, 3).block(0, 0, side(usual), side(usual));
        Matrix one = random.nextBoolean() ? block : block.transposed();
        return count == 1 ? one : one.batch(count, random.nextInt(8));
    }

    private Object argument(CommandQueue queue, Class<?> type, int side, int count) {
        Object[] constants = type.getEnumConstants();
        return type == CommandQueue.class ? queue : type == Matrix.class ? matrix(side, count)
                : type == Var.class ? var(side(side)) : type == int.class ? (Object) random.nextInt(4)
                : constants == null ? (Object) (random.nextInt(4) * 0.5) : constants[random.nextInt(constants.length)];
    }

    @OnEveryDevice
    void noCallPanicsOrFailsAKernel(CommandQueue queue) throws IllegalAccessException {
        List<Method> methods = Stream.of(Blas.class, Bulk.class, Layers.class, Search.class)
                .flatMap(type -> Stream.of(type.getDeclaredMethods()))
                .filter(method -> Modifier.isPublic(method.getModifiers()))
                .filter(method -> queue.device().supportsDoubles() || !method.getName().equals("histogram"))
                .sorted(Comparator.comparing(Method::toString)).toList();
        Set<Method> returned = new HashSet<>();
        DataRegion region = queue.data(data.get(0).copyIn(), data.get(1).copyIn());
        try (region) {
            for (int round = 0; round < TestDevices.size(6000, 200); round++) {
                Method method = methods.get(round % methods.size());
                int side = random.nextInt(3);
                int count = random.nextInt(3) == 0 ? random.nextInt(3) : 1;
                Object[] args = Stream.of(method.getParameterTypes()).map(type -> argument(queue, type, side, count))
                        .toArray();
                try {
                    method.invoke(null, args);
                    returned.add(method);
                } catch (InvocationTargetException e) {
                    assertTrue(DOCUMENTED.contains(e.getCause().getClass()), () -> method + List.of(args).toString()
                            + e.getCause());
                }
                queue.finish();
                // Else gather would find numbers that are no rows.
                queue.update(data.get(1).toDevice());
            }
        }
        if (!TestDevices.small()) {
            assertEquals(Set.copyOf(methods), returned);
        }
    }
}
