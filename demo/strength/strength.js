export function isStrong(password) {
  return password.length >= 12;
}
