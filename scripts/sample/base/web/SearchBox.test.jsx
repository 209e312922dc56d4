import { fireEvent, render, screen } from '@testing-library/react';
import { SearchBox } from './SearchBox';

describe('SearchBox', () => {
  it('calls onChange when the user types', () => {
    const onChange = jest.fn();
    render(<SearchBox onChange={onChange} />);
    fireEvent.change(screen.getByRole('searchbox'), { target: { value: 'tea' } });
    expect(onChange).toHaveBeenCalledTimes(1);
  });

  it('calls onFocus on a focus event', () => {
    const onFocus = jest.fn();
    render(<SearchBox onFocus={onFocus} />);
    fireEvent.focus(screen.getByRole('searchbox'));
    expect(onFocus).toHaveBeenCalledTimes(1);
  });
});
