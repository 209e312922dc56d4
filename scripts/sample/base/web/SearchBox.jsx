export function SearchBox({ value, onChange, onFocus }) {
  return <input type="search" value={value} onChange={onChange} onFocus={onFocus} />;
}
