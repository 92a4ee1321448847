import java.awt.Transparency;
import java.awt.color.ColorSpace;
import java.awt.color.ICC_ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.awt.image.ComponentColorModel;
import java.awt.image.DataBuffer;
import java.awt.image.IndexColorModel;
import java.awt.image.WritableRaster;

/**
 * A picture as row-major planes of values from 0 to 1: grey or red, green and blue, then alpha if it has any. Colours
 * are multiplied by alpha, so that the colour of an invisible pixel cannot bleed into its neighbours.
 */
record Picture(int width, int height, float[][] planes, boolean sixteenBit) {
    static Picture of(BufferedImage decoded) {
        BufferedImage image = hasPlainSamples(decoded.getColorModel()) ? decoded : toRgb(decoded);
        ColorModel model = image.getColorModel();
        float[][] planes = new float[model.getNumComponents()][];
        // Samples are read as stored: getRGB would take grey for linear light and brighten it.
        for (int band = planes.length - 1; band >= 0; band--) {
            float[] plane = image.getRaster().getSamples(0, 0, image.getWidth(), image.getHeight(), band,
                    (float[]) null);
            float[] alpha = model.hasAlpha() ? planes[planes.length - 1] : null;
            float white = (1 << model.getComponentSize(band)) - 1;
            for (int i = 0; i < plane.length; i++) {
                plane[i] = plane[i] / white * (alpha == null ? 1 : alpha[i]);
            }
            planes[band] = plane;
        }
        return new Picture(image.getWidth(), image.getHeight(), planes, model.getComponentSize(0) > Byte.SIZE);
    }

    BufferedImage toImage() {
        boolean hasAlpha = planes.length % 2 == 0;
        ColorModel model = new ComponentColorModel(
                ColorSpace.getInstance(planes.length < 3 ? ColorSpace.CS_GRAY : ColorSpace.CS_sRGB), hasAlpha, false,
                hasAlpha ? Transparency.TRANSLUCENT : Transparency.OPAQUE,
                sixteenBit ? DataBuffer.TYPE_USHORT : DataBuffer.TYPE_BYTE);
        WritableRaster raster = model.createCompatibleWritableRaster(width, height);
        int white = sixteenBit ? 0xffff : 0xff;
        int[] samples = new int[width * height];
        for (int band = 0; band < planes.length; band++) {
            float[] alpha = hasAlpha && band < planes.length - 1 ? planes[planes.length - 1] : null;
            for (int i = 0; i < samples.length; i++) {
                float value = alpha == null || alpha[i] <= 0 ? planes[band][i] : planes[band][i] / alpha[i];
                samples[i] = Math.round(Math.max(0, Math.min(1, value)) * white);
            }
            raster.setSamples(0, 0, width, height, band, samples);
        }
        return new BufferedImage(model, raster, false, null);
    }

    Picture blank() {
        return new Picture(width, height, new float[planes.length][width * height], sixteenBit);
    }

    float distanceTo(Picture other) {
        float largest = 0;
        for (int band = 0; band < planes.length; band++) {
            for (int i = 0; i < planes[band].length; i++) {
                largest = Math.max(largest, Math.abs(planes[band][i] - other.planes[band][i]));
            }
        }
        return largest;
    }

    private static boolean hasPlainSamples(ColorModel model) {
        return !(model instanceof IndexColorModel) && !model.isAlphaPremultiplied()
                && model.getComponentSize(0) <= Short.SIZE
                && (model.getColorSpace().isCS_sRGB() || model.getColorSpace().getType() == ColorSpace.TYPE_GRAY);
    }

    /** Expands a palette, or converts from another colour space such as CMYK. */
    private static BufferedImage toRgb(BufferedImage image) {
        int width = image.getWidth();
        int height = image.getHeight();
        BufferedImage rgb = new BufferedImage(width, height,
                image.getColorModel().hasAlpha() ? BufferedImage.TYPE_INT_ARGB : BufferedImage.TYPE_INT_RGB);
        ColorSpace space = image.getColorModel().getColorSpace();
        int[] pixels = space.getType() == ColorSpace.TYPE_CMYK && !(space instanceof ICC_ColorSpace)
                ? fromInks(image.getRaster().getPixels(0, 0, width, height, (int[]) null))
                : image.getRGB(0, 0, width, height, null, 0, width);
        rgb.setRGB(0, 0, width, height, pixels, 0, width);
        return rgb;
    }

    /** CMYK without a profile, as other viewers show it. The JDK would take it for linear light and wash it out. */
    private static int[] fromInks(int[] inks) {
        int[] pixels = new int[inks.length / 4];
        for (int i = 0; i < pixels.length; i++) {
            for (int ink = 0; ink < 3; ink++) {
                pixels[i] = pixels[i] << 8 | (255 - inks[4 * i + ink]) * (255 - inks[4 * i + 3]) / 255;
            }
        }
        return pixels;
    }
}
