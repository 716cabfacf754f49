// The ways in which a repository's URL is written.

const SCP_LIKE = /^(?:[\w.-]+@)?([\w-]+(?:\.[\w-]+)*):(?!\/\/)(.+)$/;
const WITH_SCHEME = /^(https?|ssh|git|file):\/\/(?:[^/@#?\\]*@)?([^/]*)\/(.+)$/i;

export function isGitUrl(text: string): boolean {
  return WITH_SCHEME.test(text) || (SCP_LIKE.test(text) && !/^-|::/.test(text));
}

/** One name for all the ways to write a repository's URL: `example.com/team/app`. */
export function repositoryName(urlOrPath: string): string {
  const [host = '', rest = urlOrPath] =
    WITH_SCHEME.exec(urlOrPath)?.slice(2) ?? SCP_LIKE.exec(urlOrPath)?.slice(1) ?? [];
  const parts = rest.replace(/(\.git)?\/*$/, '').split('/');
  return [host.toLowerCase(), ...parts.filter(Boolean)].join('/');
}

/** Whether a repository is among `listed`. An entry that ends in `/*` stands for all below it. */
export function isListed(urlOrPath: string, listed: string[]): boolean {
  const name = repositoryName(urlOrPath);
  // A server may resolve dots, spelled out or escaped, to a place outside the entry.
  if (/(^|\/)\.\.(\/|$)|[%\\?#]/.test(name)) return listed.includes(urlOrPath);
  return listed.some((entry) => {
    const wanted = isGitUrl(entry) ? repositoryName(entry) : entry.replace(/(\.git)?\/*$/, '');
    return wanted.endsWith('/*') ? name.startsWith(wanted.slice(0, -1)) : name === wanted;
  });
}
