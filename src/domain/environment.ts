/** Environment variables, always passed explicitly: no child inherits the worker's. */
export type Environment = Record<string, string>;

// These describe the command that started Quintet, and would point a child at the wrong place.
const OF_THE_CALLER =
  /^(GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX|NAMESPACE)|npm_(package_.*|lifecycle_.*|command|config_(local_prefix|call|package))|INIT_CWD|PWD|OLDPWD|TEMPORAL_.*)$/;

/** What a run keeps of the environment of the shell that started it. */
export function runEnvironment(shell: Record<string, string | undefined>): Environment {
  return Object.fromEntries(
    Object.entries(shell).filter(
      (entry): entry is [string, string] => entry[1] !== undefined && !OF_THE_CALLER.test(entry[0]),
    ),
  );
}

const QUINTETS_OWN =
  /^((GH|GITHUB)(_ENTERPRISE)?_TOKEN|GITEA_TOKEN|QUINTET_(PAYLOAD_KEY|WEBHOOK_URL))$/;

/** What agents, checks and hooks get: nothing that lets them act as Quintet. */
export function withoutOwnSecrets(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !QUINTETS_OWN.test(name)));
}

export const SECRET_NAME = /KEY|TOKEN|SECRET|PASSW|CREDENTIAL|AUTH(?!OR)|COOKIE|DSN|WEBHOOK/i;
const URL_WITH_PASSWORD = /:\/\/[^/\s:]*:[^/\s@]+@/;
const SHORTEST_SECRET = 8;
/** Such as `postgres`: hiding it would garble plans and test ids, and protect nothing. */
const PLAIN_WORD = /^[a-z]{1,12}$/;

/** Returns a function that hides the environment's secrets in text that a process printed. */
export function redactor(env: Environment): (text: string) => string {
  const secrets = Object.entries(env)
    .filter(([name, value]) => SECRET_NAME.test(name) || URL_WITH_PASSWORD.test(value))
    .filter(([, value]) => value.length >= SHORTEST_SECRET && !PLAIN_WORD.test(value))
    .sort(([, a], [, b]) => b.length - a.length);
  return (text) =>
    secrets.reduce((rest, [name, value]) => rest.replaceAll(value, () => `[$${name}]`), text);
}
