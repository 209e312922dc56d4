"""Small sources with one inconsistent description each, and the paths of the labelled case files."""

from pathlib import Path

from tcid.languages import is_supported

CASES_DIRECTORY = Path(__file__).parents[1] / "fixtures"
CASE_FILES = [path for path in sorted(CASES_DIRECTORY.rglob("*.*")) if is_supported(path.name)]

WRONG_JAVA = """\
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
"""
RIGHT_JAVA = "height of".join(WRONG_JAVA.rsplit("width of", 1))

WRONG_JEST = """\
describe('Field', () => {
  it('calls onFocus', () => {
    const onFocus = jest.fn();
    render(<Field onFocus={onFocus} />);
    fireEvent.focus(screen.getByRole('textbox'));
    expect(onFocus).toHaveBeenCalled();
  });

  it('calls onFocus', () => {
    const onBlur = jest.fn();
    render(<Field onBlur={onBlur} />);
    fireEvent.blur(screen.getByRole('textbox'));
    expect(onBlur).toHaveBeenCalled();
  });
});
"""

SNAPSHOT_JEST = WRONG_JEST.replace("expect(onBlur).toHaveBeenCalled();", "expect(onBlur).toMatchSnapshot();")

STALE_PARAM = """\
class Scale {
    /**
     * Records a reading.
     *
     * @param weight the reading
     */
    void record(int grams) {}
}
"""

# The tag describes a parameter that was replaced, so renaming the tag is unsafe.
REPLACED_PARAM = """\
class Timer {
    /** @param timeout the timeout */
    void start(Listener listener) {}
}
"""

# Detecting this inconsistency requires reasoning about the code, so only the judge reports it.
JUDGE_ONLY_JAVA = """\
class Shelf {
    /** Puts the heaviest parcel on top. */
    void stack() {
        parcels.sort(comparing(Parcel::grams));
        top = parcels.get(0);
    }
}
"""
JUDGE_ONLY_TEXT = "Puts the heaviest parcel on top."
JUDGE_ONLY_CORRECTION = ("heaviest", "top = parcels.get(0)", "Puts the smallest parcel on top.")

# The assertion, not the title, is the likely bug.
AUTH_TEST = """\
it('returns false for a wrong password', () => {
  expect(checkPassword(user, 'wrong')).toBe(true);
});
"""
