// Carries out the Dockerfile with no container engine, in a folder that stands for the image's root.
// It throws on anything that it does not understand, so no step is passed over unseen.
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import type { Environment } from '../../src/domain/environment.js';
import { scratchDir, scratchEnv } from '../support/scratch.js';

export const PROJECT = fileURLToPath(new URL('../..', import.meta.url));

const read = (name: string) => readFileSync(path.join(PROJECT, name), 'utf8');

function linesOf(name: string): string[] {
  const lines = read(name).replaceAll('\\\n', ' ').split('\n');
  return lines.map((line) => line.trim()).filter((line) => line && !line.startsWith('#'));
}

export const INSTRUCTIONS = linesOf('Dockerfile').map((line) => {
  const [, name = '', text = ''] = /^(\S+)\s+(.*)$/.exec(line) ?? [];
  return { name, text };
});

export const last = (name: string) => INSTRUCTIONS.findLast((each) => each.name === name)!.text;

function fromContext(source: string): string {
  const [first, ...kept] = linesOf('.dockerignore');
  if (first === '*' && kept.includes(`!${source}`)) return path.join(PROJECT, source);
  throw new Error(`.dockerignore does not let ${source} through.`);
}

export class Stage {
  readonly root = scratchDir();
  readonly env: Environment = {};
  dir = this.root;

  constructor() {
    // What the base image brings.
    for (const dir of ['/home/node', '/usr/local/bin']) {
      mkdirSync(this.rooted(dir), { recursive: true });
    }
  }

  /** Moves the absolute paths in a command or a value under the root. */
  rooted(text: string): string {
    return text.replaceAll(/(?<=^|\s)\/(?=\w)/g, `${this.root}/`);
  }

  async run(command: string): Promise<void> {
    // Tests use no network, and the machine has these packages already.
    if (command.startsWith('apt-get ')) return;
    const installs = command.startsWith('npm ci ');
    await execa('/bin/sh', ['-c', this.rooted(command)], {
      cwd: this.dir,
      env: scratchEnv({ ...this.env, npm_config_dry_run: String(installs) }),
      extendEnv: false,
    });
    if (installs) this.linkPackages(!command.includes('--omit=dev'));
  }

  /** In place of the download: those of the installed packages that npm would have put here. */
  private linkPackages(withDev: boolean): void {
    const { packages } = JSON.parse(read('package-lock.json'));
    for (const [name, { dev }] of Object.entries<{ dev?: boolean }>(packages)) {
      const [installed, link] = [path.join(PROJECT, name), path.join(this.dir, name)];
      const isTop = name.lastIndexOf('node_modules/') === 0;
      if (!isTop || (dev && !withDev) || !existsSync(installed)) continue;
      mkdirSync(path.dirname(link), { recursive: true });
      symlinkSync(installed, link);
    }
  }

  copy(sources: string[], target: string): void {
    for (const source of sources) {
      const name = target.endsWith('/') ? path.basename(source) : '';
      cpSync(source, path.resolve(this.dir, this.rooted(target), name), { recursive: true });
    }
  }
}

/** These describe the container, and build nothing. */
const SETTINGS = ['USER', 'VOLUME', 'EXPOSE', 'HEALTHCHECK', 'ENTRYPOINT', 'CMD'];

/** Returns the last stage. */
export async function buildImage(): Promise<Stage> {
  const stages = new Map<string, Stage>();
  let stage!: Stage;
  for (const { name, text } of INSTRUCTIONS) {
    const words = text.split(/\s+/);
    if (name === 'FROM') stages.set(words.at(-1)!, (stage = new Stage()));
    else if (name === 'RUN') await stage.run(text);
    else if (name === 'WORKDIR') mkdirSync((stage.dir = stage.rooted(text)), { recursive: true });
    else if (name === 'ENV') {
      for (const [key, value] of words.map((word) => word.split('='))) {
        stage.env[key!] = stage.rooted(value!);
      }
    } else if (name === 'COPY') {
      const from = stages.get(/^--from=(\w+)/.exec(text)?.[1] ?? '');
      const sources = words.slice(from ? 1 : 0, -1);
      const found = sources.map((each) => (from ? from.rooted(each) : fromContext(each)));
      stage.copy(found, words.at(-1)!);
    } else if (!SETTINGS.includes(name)) throw new Error(`${name} is not understood.`);
  }
  return stage;
}
