package dev.gangway.behaviour;

import static dev.gangway.Attribute.copyDeviceToHost;
import static dev.gangway.Attribute.copyHostToDevice;
import static dev.gangway.Attribute.create;
import static dev.gangway.behaviour.Twins.ACCUMULATE;
import static dev.gangway.behaviour.Twins.AFFINE;
import static dev.gangway.support.Checks.refused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.gangway.CommandQueue;
import dev.gangway.DataException;
import dev.gangway.DataRegion;
import dev.gangway.Range;
import dev.gangway.Var;
import dev.gangway.support.OnEveryDevice;
import dev.gangway.support.TestDevices;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Random programs on three queues must do what {@link Model} does. */
class ModelTest {
    private static final int ARRAYS = 3;
    private static final int LENGTH = 8;
    private static final int STEPS = 200;
    private static final int[][] SECTIONS = {{0, 8}, {0, 8}, {0, 8}, {0, 4}, {0, 4}, {4, 4}, {2, 4}, {1, 2}, {7, 1}};

    private static final Var ANY = Var.of(new int[0]);
    private static final List<Var> ENTERING = List.of(ANY.copyIn(), ANY.copyIn(), ANY.create(),
            ANY.with(create, copyHostToDevice));
    private static final List<Var> MAPPING = List.of(ANY.copy(), ANY.copy(), ANY.copyIn(), ANY.copyOut(), ANY.create(),
            ANY.present(), ANY.with(create, copyHostToDevice, copyDeviceToHost));

    private static final class Program {
        private final Random random;
        private final List<CommandQueue> queues;
        private final int[][] arrays = new int[ARRAYS][LENGTH];
        private final Model model = new Model(new int[ARRAYS][LENGTH]);
        private final List<Runnable> regionEnds = new ArrayList<>();
        private final List<String> history = new ArrayList<>();
        private int accepted;

        Program(long seed, List<CommandQueue> queues) {
            random = new Random(seed);
            this.queues = queues;
        }

        void run() {
            for (int step = 0; step < STEPS; step++) {
                step(pick(queues));
                assertArrayEquals(model.arrays, arrays);
                Model.Clause probe = clauses(1, List.of(ANY)).get(0);
                assertEquals(model.isPresent(probe), pick(queues).device().isPresent(var(probe)), probe::toString);
            }
            regionEnds.forEach(Runnable::run);
            for (int i = 0; i < ARRAYS * LENGTH; i++) {
                Model.Clause element = new Model.Clause(i / LENGTH, i % LENGTH, 1, ANY.copyOut().attributes());
                model.exit(List.of(element), true);
                pick(queues).forceExit(var(element));
            }
            assertArrayEquals(model.arrays, arrays);
        }

        private void step(CommandQueue queue) {
            int some = 1 + random.nextInt(4) / 3;
            switch (random.nextInt(14)) {
                case 0 -> call("enter", clauses(some, ENTERING), clauses -> model.map(clauses, false), queue::enter);
                case 1, 2 -> call("exit", clauses(some, List.of(ANY.copyOut(), ANY.delete())),
                        clauses -> model.exit(clauses, false), queue::exit);
                case 3 -> call("forceExit", clauses(some, List.of(ANY.copyOut(), ANY.delete())),
                        clauses -> model.exit(clauses, true), queue::forceExit);
                case 4 -> beginRegion(queue, clauses(some, MAPPING));
                case 5 -> {
                    if (!regionEnds.isEmpty()) {
                        regionEnds.remove(random.nextInt(regionEnds.size())).run();
                    }
                }
                case 6, 7 -> call("update", clauses(some, List.of(ANY.toHost(), ANY.toDevice())),
                        model::update, queue::update);
                case 8, 9 -> {
                    int amount = random.nextInt(1000);
                    List<Model.Clause> target = clauses(1, MAPPING);
                    int length = target.get(0).length();
                    call("affine", target,
                            clauses -> model.launch(clauses.get(0), clauses.get(0), length, (x, y) -> 3 * y + amount),
                            vars -> queue.launch(AFFINE, Range.of(length), 3, amount, vars[0]));
                }
                case 10, 11 -> {
                    List<Model.Clause> pair = clauses(2, MAPPING);
                    int length = Math.min(pair.get(0).length(), pair.get(1).length());
                    call("accumulate", pair, clauses -> model.launch(pair.get(0), pair.get(1), length, Long::sum),
                            vars -> queue.launch(ACCUMULATE, Range.of(length), vars[0], vars[1]));
                }
                case 12 -> {
                    int array = random.nextInt(ARRAYS);
                    history.add("Java fills " + array);
                    Arrays.setAll(arrays[array], i -> model.arrays[array][i] = random.nextInt(1000));
                }
                default -> pick(List.<Runnable>of(queue::flush, queue::finish)).run();
            }
        }

        private void beginRegion(CommandQueue queue, List<Model.Clause> clauses) {
            call("data", clauses, same -> model.map(same, true), vars -> {
                DataRegion region = queue.data(vars);
                regionEnds.add(() -> call("close", clauses, model::endRegion, same -> region.close()));
            });
        }

        private void call(String name, List<Model.Clause> clauses, Consumer<List<Model.Clause>> expected,
                Consumer<Var[]> actual) {
            history.add(name + " " + clauses);
            Var[] vars = clauses.stream().map(this::var).toArray(Var[]::new);
            try {
                expected.accept(clauses);
            } catch (Model.Refusal refusal) {
                refused(DataException.class, () -> actual.accept(vars));
                return;
            }
            actual.accept(vars);
            accepted++;
        }

        /** Each is of another array. */
        private List<Model.Clause> clauses(int howMany, List<Var> kinds) {
            int first = random.nextInt(ARRAYS);
            return IntStream.range(first, first + howMany).mapToObj(array -> {
                int[] section = SECTIONS[random.nextInt(SECTIONS.length)];
                return new Model.Clause(array % ARRAYS, section[0], section[1], pick(kinds).attributes());
            }).toList();
        }

        private Var var(Model.Clause clause) {
            return Var.of(arrays[clause.array()]).section(clause.offset(), clause.length()).with(clause.attributes());
        }

        private <T> T pick(List<T> choices) {
            return choices.get(random.nextInt(choices.size()));
        }
    }

    @OnEveryDevice
    void randomProgramsFollowTheRules(CommandQueue a, CommandQueue b, CommandQueue c) {
        int programs = TestDevices.size(50, 10);
        int accepted = 0;
        for (int seed = 0; seed < programs; seed++) {
            Program program = new Program(seed, List.of(a, b, c));
            try {
                program.run();
            } catch (RuntimeException | AssertionError e) {
                throw new AssertionError("Seed " + seed + ":\n" + String.join("\n", program.history), e);
            }
            accepted += program.accepted;
        }
        assertTrue(accepted > programs * STEPS / 4, "The programs were mostly refusals");
    }
}
