class Shelf {
    /** Puts the heaviest parcel on top. */
    void stack() {
        parcels.sort(comparing(Parcel::grams));
        top = parcels.get(0);
    }
}
