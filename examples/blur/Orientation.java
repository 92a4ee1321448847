import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Cameras store a JPEG as the sensor lay, and note in Exif how to turn it. The PNG has no such note. */
final class Orientation {
    private static final short START_OF_IMAGE = (short) 0xffd8;
    private static final short START_OF_SCAN = (short) 0xffda;
    private static final short APP1 = (short) 0xffe1;
    private static final int EXIF = 0x45786966;
    private static final short ORIENTATION_TAG = 0x0112;
    private static final int UPRIGHT = 1;

    private Orientation() {
    }

    static Picture upright(Picture stored, byte[] file) {
        int code = exifCode(ByteBuffer.wrap(file));
        if (code <= UPRIGHT || code > 8) {
            return stored;
        }
        boolean transposed = code >= 5;
        boolean mirrorX = code == 2 || code == 3 || code == 7 || code == 8;
        boolean mirrorY = code == 3 || code == 4 || code == 6 || code == 7;
        int width = stored.width();
        int height = stored.height();
        float[][] planes = stored.blank().planes();
        for (int band = 0; band < planes.length; band++) {
            for (int i = 0; i < width * height; i++) {
                int x = mirrorX ? width - 1 - i % width : i % width;
                int y = mirrorY ? height - 1 - i / width : i / width;
                planes[band][transposed ? x * height + y : y * width + x] = stored.planes()[band][i];
            }
        }
        return new Picture(transposed ? height : width, transposed ? width : height, planes, stored.sixteenBit());
    }

    private static int exifCode(ByteBuffer file) {
        try {
            if (file.getShort(0) != START_OF_IMAGE) {
                return UPRIGHT;
            }
            for (int at = 2; file.getShort(at) != START_OF_SCAN; at += 2 + file.getChar(at + 2)) {
                if (file.getShort(at) == APP1 && file.getInt(at + 4) == EXIF) {
                    return tiffCode(file.slice(at + 10, file.getChar(at + 2) - 8));
                }
            }
            return UPRIGHT;
        } catch (IndexOutOfBoundsException damagedMetadata) {
            return UPRIGHT;
        }
    }

    private static int tiffCode(ByteBuffer tiff) {
        tiff.order(tiff.get(0) == 'I' ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN);
        int directory = tiff.getInt(4);
        for (int entry = 0; entry < tiff.getChar(directory); entry++) {
            int at = directory + 2 + 12 * entry;
            if (tiff.getShort(at) == ORIENTATION_TAG) {
                return tiff.getShort(at + 8);
            }
        }
        return UPRIGHT;
    }
}
