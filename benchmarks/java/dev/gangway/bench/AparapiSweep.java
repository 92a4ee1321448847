package dev.gangway.bench;

/** Jacobi's sweep as Aparapi runs an iteration: as passes of one call, which take turns in their direction. */
final class AparapiSweep extends com.aparapi.Kernel {
    private final int n;
    private final float[] even;
    private final float[] odd;

    AparapiSweep(int n, float[] even, float[] odd) {
        this.n = n;
        this.even = even;
        this.odd = odd;
    }

    @Override
    public void run() {
        int x = getGlobalId(0);
        int y = getGlobalId(1);
        int i = y * n + x;
        if (x > 0 && y > 0 && x < n - 1 && y < n - 1) {
            if (getPassId() % 2 == 0) {
                odd[i] = 0.25f * (even[i - 1] + even[i + 1] + even[i - n] + even[i + n]);
            } else {
                even[i] = 0.25f * (odd[i - 1] + odd[i + 1] + odd[i - n] + odd[i + n]);
            }
        }
    }
}
