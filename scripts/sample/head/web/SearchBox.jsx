export function SearchBox({ value, onChange, onFocus, onBlur }) {
  return <input type="search" value={value} onChange={onChange} onFocus={onFocus} onBlur={onBlur} />;
}
