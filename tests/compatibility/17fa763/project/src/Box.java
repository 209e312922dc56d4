class Box {
    /** Returns the width of the box. */
    public int getWidth() {
        return width;
    }

    /** Returns the width of the box. */
    public int getHeight() {
        return height;
    }
}
