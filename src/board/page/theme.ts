// The system's theme, until the person chooses the other.
const { dataset } = document.documentElement;

export function restoreTheme(): void {
  dataset.theme = localStorage.getItem('theme') ?? '';
}

export function toggleTheme(): void {
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  const next = (dataset.theme || system) === 'dark' ? 'light' : 'dark';
  localStorage.setItem('theme', next === system ? '' : next);
  restoreTheme();
}
