/** The picture that is blurred when none is given: a star whose rays get finer towards the middle. */
final class Sample {
    private static final int WIDTH = 1280;
    private static final int HEIGHT = 960;
    private static final int RAYS = 48;

    private Sample() {
    }

    static Picture draw() {
        float[][] planes = new float[3][WIDTH * HEIGHT];
        for (int y = 0; y < HEIGHT; y++) {
            for (int x = 0; x < WIDTH; x++) {
                double angle = Math.atan2(y - HEIGHT / 2.0, x - WIDTH / 2.0);
                float light = Math.sin(RAYS * angle) > 0 ? 1 : 0.1f;
                planes[0][y * WIDTH + x] = light * x / WIDTH;
                planes[1][y * WIDTH + x] = light * y / HEIGHT;
                planes[2][y * WIDTH + x] = light * (WIDTH - x) / WIDTH;
            }
        }
        return new Picture(WIDTH, HEIGHT, planes, false);
    }
}
