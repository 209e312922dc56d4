package shop;

/** A box that is ready to be shipped. */
public class Parcel {
    private final int width;
    private final int height;
    private int grams;

    public Parcel(int width, int height) {
        this.width = width;
        this.height = height;
    }

    /**
     * Records what the parcel weighs.
     *
     * @param weight the reading of the scales, in grams
     */
    public void weigh(int newGrams) {
        this.grams = newGrams;
    }

    /** Returns the width of the parcel in millimetres. */
    public int getWidth() {
        return width;
    }

    /** Returns the width of the parcel in millimetres. */
    public int getHeight() {
        return height;
    }
}
