package app;

import dev.gangway.CommandQueue;
import dev.gangway.Device;
import dev.gangway.Range;
import java.util.Arrays;

/** Finds the edges of a small picture. The build generates the class {@code Imaging} from the crate in kernels. */
public final class Main {
    private Main() {
    }

    public static void main(String[] args) {
        float[] image = {0, 3, 4, 0};
        float[] strength = new float[image.length];
        try (CommandQueue queue = Device.selector().supporting(Imaging.EDGES).select().newQueue()) {
            Imaging.edges(queue, Range.of(2, 2), Imaging.Norm.EUCLIDEAN, image, strength);
        }
        System.out.println(Arrays.toString(strength));
    }
}
