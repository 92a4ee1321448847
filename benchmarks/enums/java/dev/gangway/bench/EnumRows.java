package dev.gangway.bench;

import java.util.List;

/** The comparisons of gangway-enums. The Java and Rust enums are in opposite orders. */
final class EnumRows {
    private static final Side INT = Side.of("an int argument", EnumCrossing.Int.class);

    private EnumRows() {
    }

    static List<Row> headline() {
        return List.of(
                Row.of("enums-in", "an enum object into Rust, its class known from the method's declaration", 1 / 1.2,
                        EnumCrossing.Constant.class, INT, Side.of("a bare GetIntField", EnumCrossing.BareField.class))
                        .paced(3, 3),
                Row.of("enums-checked", "the same, its class checked", Double.NaN, EnumCrossing.Checked.class, INT)
                        .paced(3, 3));
    }

    static List<Row> rows() {
        return List.of(
                Row.of("enums-name", "as enums-in", 50, EnumCrossing.Constant.class,
                        Side.of("matching name() with jni", EnumCrossing.Name.class),
                        Side.of("jnix", EnumCrossing.Jnix.class)),
                Row.of("enums-set", "an EnumSet of three in, of a declared type", 1 / 2.0, EnumCrossing.Set.class, INT),
                Row.of("enums-out", "a constant returned", 1 / 2.5, EnumCrossing.Out.class, INT,
                        Side.of("jnix", EnumCrossing.JnixOut.class)));
    }
}
