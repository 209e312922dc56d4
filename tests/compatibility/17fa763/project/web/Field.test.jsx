it('renders without a "label"', () => {
  expect(render(<Field />).queryByText('label')).toBeNull();
});

describe('Field', () => {
  beforeEach(() => {
    jest.resetAllMocks();
  });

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

  describe("when it's größer", () => {
    it.each([1, 2])('has %i rows', (rows) => {
      expect(render(<Field rows={rows} />).getAllByRole('row')).toHaveLength(rows);
    });
  });
});
