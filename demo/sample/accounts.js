const passwords = new Map();

export function register(name, password) {
  if (name.trim() === '') throw new Error('A name is required');
  passwords.set(name, password);
}

export function login(name, password) {
  return passwords.has(name) && passwords.get(name) === password;
}
