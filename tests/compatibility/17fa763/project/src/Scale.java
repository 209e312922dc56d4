/** Weighs parcels. */
class Scale {
    /**
     * Records a reading.
     *
     * @param weight the reading, in the café's "units"
     * @throws IllegalStateException if the scale isn't level
     */
    void record(int grams) {
        requireLevel();
        readings.add(grams);
    }

    /**
     * Records a reading.
     *
     * @param weight the reading, in the café's "units"
     */
    void record(long milligrams) {
        readings.add(milligrams / 1000);
    }

    /**
     * Clears the readings.
     *
     * @return the previous total
     */
    void clear() {
        // clear the readings
        readings.clear();
    }

    /**
     * Sets the tare.
     *
     * @param container the tare of
     *     the empty container
     */
    void setTare(int tare) {
        this.tare = tare;
    }
}
