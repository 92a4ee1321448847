package cafe;

import java.util.Arrays;
import java.util.EnumSet;
import java.util.Set;

/** Prices coffee in Rust. The enums are plain Java, and nothing else is on the class path. */
public final class Cafe {
    enum Size { LARGE, REGULAR, SMALL }

    enum Extra { DOUBLE_SHOT, CINNAMON, OAT_MILK }

    static {
        System.loadLibrary("cafe");
    }

    private Cafe() {
    }

    static native int cents(Size size, Set<Extra> extras);

    /** Returns null for the largest. */
    static native Size larger(Size size);

    static native Size[] within(int cents);

    public static void main(String[] args) {
        System.out.println("small with oat milk: " + cents(Size.SMALL, EnumSet.of(Extra.OAT_MILK)));
        System.out.println("large with cinnamon: " + cents(Size.LARGE, Set.of(Extra.CINNAMON)));
        System.out.println("after SMALL: " + larger(Size.SMALL) + ", after LARGE: " + larger(Size.LARGE));
        System.out.println("for 300: " + Arrays.toString(within(300)));
        try {
            larger(null);
        } catch (NullPointerException e) {
            System.out.println("refused: " + e.getMessage());
        }
    }
}
