// Finds the keys and passwords in an MCP server's definition, so that they can be redacted.
import type { McpServer } from '../agents/agent.js';
import { SECRET_NAME } from '../domain/environment.js';

const SECRET_FLAG = /^-.*(key|token|secret|passw|auth)/i;
const LIKE_A_KEY = /^(?=.*\d)[\w+=.-]{20,}$/;
/** A word or a number, as the names of models and hosts are made of. */
const PART_OF_A_NAME = /^([a-z]{0,12}\d{0,2}|\d{1,8}[a-z]?)$/;
const SHORTEST_SECRET = 8;
/** Such as `production`, or a path. Hiding it would garble hand-offs, and protect nothing. */
const HARMLESS = /^([a-z]{1,12}|[/.~][\w./ -]*|application\/\w+)$/;

const isLikeAKey = (word: string) =>
  LIKE_A_KEY.test(word) && !word.split(/[-_.]/).every((part) => PART_OF_A_NAME.test(part));

/** What to hide if the server, or an agent, repeats it. */
export function secretsOf(server: McpServer): string[] {
  const words = 'command' in server ? server.command : [server.url];
  const named = Object.entries('command' in server ? server.env : server.headers);
  const given = named.map(([, value]) => value);
  const inUrls = [...words, ...given].flatMap((word) => {
    if (!URL.canParse(word)) return [];
    const { password, searchParams, pathname } = new URL(word);
    // Some hosts put the key in the path.
    const long = pathname.split('/').filter(isLikeAKey);
    return [
      password,
      ...[...searchParams].flatMap(([name, value]) => (SECRET_NAME.test(name) ? value : [])),
      ...long,
    ];
  });
  const afterFlags = words.flatMap((word, index) =>
    SECRET_FLAG.test(word) ? (/=(.*)/s.exec(word)?.[1] ?? words[index + 1] ?? []) : [],
  );
  const bearers = [...words, ...given].flatMap(
    (it) => /(?:Bearer|Basic) (\S+)/i.exec(it)?.[1] ?? [],
  );
  const plain = named.flatMap(([name, value]) =>
    (SECRET_NAME.test(name) || isLikeAKey(value)) && !/^(Bearer|Basic) /i.test(value) ? value : [],
  );
  return [...plain, ...inUrls, ...afterFlags, ...bearers].filter(
    (value) => value.length >= SHORTEST_SECRET && !HARMLESS.test(value),
  );
}
