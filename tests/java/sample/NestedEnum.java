package sample;

import dev.gangway.Kernel;

/** Prints the name under which OpenCL C knows a nested enum, which shows when two enums have it. */
public final class NestedEnum {
    private NestedEnum() {
    }

    enum Shape { LINE, SQUARE }

    static final class Other {
        enum Shape { CUBE }
    }

    public static void main(String[] args) {
        try {
            Kernel.openCl("kernel void k(Shape shape) {}", "k").enums(Shape.class, Other.Shape.class);
        } catch (IllegalArgumentException e) {
            System.out.println(e.getMessage());
        }
    }
}
