// Projects with dependencies. Those of uv, Go and Cargo are generated, with registries on this machine.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import os from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { writeFiles } from '../cheats/write-files.js';
import { dir } from '../setting.js';

const PACKAGES = Array.from({ length: 40 }, (_, index) => `package${index}`);
const FILES_EACH = 100;
const LINES_EACH = 300;

const sha256 = (file) => createHash('sha256').update(readFileSync(file)).digest('hex');

/** A package's sources: about 10 kB in each file. */
function sources(nameOf, lineOf, head = '') {
  const text = (file) =>
    head + Array.from({ length: LINES_EACH }, (_, line) => lineOf(`${file}_${line}`)).join('\n');
  return Object.fromEntries(Array.from({ length: FILES_EACH }, (_, at) => [nameOf(at), text(at)]));
}

async function serve(root) {
  const server = createServer(({ url }, response) => {
    const file = path.join(root, url.replace(/\/$/, '/index.html'));
    response.writeHead(existsSync(file) ? 200 : 404, { 'Content-Type': 'text/html' });
    response.end(existsSync(file) ? readFileSync(file) : '');
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

/** Packs `files` with the command that `how` gives, and returns the archive's checksum. */
async function pack(sh, archive, files, how) {
  const scratch = path.join(dir, 'packing');
  writeFiles(scratch, files);
  writeFiles(path.dirname(archive), { [path.basename(archive)]: '' });
  await sh(`${how} '${archive}' $(find * -type f)`, scratch);
  rmSync(scratch, { recursive: true });
  return sha256(archive);
}

// Python's own command would drop the folders of the files that it is given.
const ZIP = `python3 -c 'import sys, zipfile
with zipfile.ZipFile(sys.argv[1], "w", zipfile.ZIP_DEFLATED) as z: [z.write(f) for f in sys.argv[2:]]'`;

/** Each fills `root`, and may add to `env`. `install` is what Quintet detects. */
export const PROJECTS = {
  npm: { install: 'npm ci --no-audit --no-fund', folder: 'node_modules', given: true },

  pnpm: {
    install: 'pnpm install --frozen-lockfile',
    folder: 'node_modules',
    given: true,
    make: ({ sh }) => sh('pnpm import && rm package-lock.json'),
  },

  uv: {
    install: 'uv sync --frozen',
    folder: '.venv',
    async make({ sh, root, env }) {
      const index = path.join(dir, 'wheels');
      for (const name of PACKAGES) {
        const [wheel, info] = [`${name}-1.0-py3-none-any.whl`, `${name}-1.0.dist-info`];
        const files = {
          ...sources(
            (at) => `${name}/part${at}.py`,
            (id) => `def function_${id}(): return 1`,
          ),
          [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: 1.0\n`,
          [`${info}/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
          [`${info}/entry_points.txt`]: `[console_scripts]\n${name} = ${name}.part0:function_0_0\n`,
        };
        files[`${info}/RECORD`] = [...Object.keys(files), `${info}/RECORD`].join(',,\n') + ',,\n';
        const sum = await pack(sh, path.join(index, wheel), files, ZIP);
        writeFiles(index, {
          [`${name}/index.html`]: `<a href="/${wheel}#sha256=${sum}">${wheel}</a>`,
        });
      }
      Object.assign(env, { UV_DEFAULT_INDEX: await serve(index), UV_PYTHON_DOWNLOADS: 'never' });
      writeFiles(root, {
        '.gitignore': '.venv\n',
        'pyproject.toml': `[project]\nname = "shop"\nversion = "1.0"\nrequires-python = ">=3.9"\ndependencies = ${JSON.stringify(PACKAGES)}\n`,
      });
      await sh('uv lock');
    },
  },

  go: {
    install: 'go mod download',
    async make({ sh, root, env }) {
      const proxy = path.join(dir, 'modules');
      for (const name of PACKAGES) {
        const module = `example.com/${name}`;
        const [at, manifest] = [path.join(proxy, module, '@v'), `module ${module}\n`];
        const files = {
          ...sources(
            (part) => `${module}@v1.0.0/part${part}.go`,
            (id) => `func F${id}() int { return 1 }`,
            `package ${name}\n`,
          ),
          [`${module}@v1.0.0/go.mod`]: manifest,
        };
        await pack(sh, path.join(at, 'v1.0.0.zip'), files, ZIP);
        writeFiles(at, { 'v1.0.0.mod': manifest, 'v1.0.0.info': '{"Version":"v1.0.0"}' });
      }
      Object.assign(env, {
        GOPROXY: pathToFileURL(proxy).href,
        GOSUMDB: 'off',
        GOFLAGS: '-modcacherw',
      });
      const required = PACKAGES.map((name) => `require example.com/${name} v1.0.0\n`);
      writeFiles(root, { 'go.mod': `module example.com/shop\ngo 1.21\n${required.join('')}` });
      await sh('go mod download all');
    },
  },

  cargo: {
    install: 'cargo fetch --locked',
    async make({ sh, root, env }) {
      const registry = path.join(dir, 'crates');
      const manifest = (name) =>
        `[package]\nname = "${name}"\nversion = "1.0.0"\nedition = "2021"\n`;
      for (const name of PACKAGES) {
        const files = {
          ...sources(
            (at) => `${name}-1.0.0/src/part${at}.rs`,
            (id) => `pub fn f${id}() -> u8 { 1 }`,
          ),
          [`${name}-1.0.0/src/lib.rs`]: '',
          [`${name}-1.0.0/Cargo.toml`]: manifest(name),
        };
        const cksum = await pack(sh, path.join(registry, `${name}.crate`), files, 'tar -czf');
        const entry = { name, vers: '1.0.0', deps: [], cksum, features: {} };
        writeFiles(registry, { [`pa/ck/${name}`]: JSON.stringify(entry) });
      }
      const url = await serve(registry);
      writeFiles(registry, { 'config.json': JSON.stringify({ dl: `${url}/{crate}.crate` }) });
      env.RUSTUP_HOME = process.env.RUSTUP_HOME ?? path.join(os.homedir(), '.rustup');
      const required = PACKAGES.map((name) => `${name} = { version = "1", registry = "local" }\n`);
      writeFiles(root, {
        '.cargo/config.toml': `[registries.local]\nindex = "sparse+${url}/"\n`,
        'Cargo.toml': `${manifest('shop')}[dependencies]\n${required.join('')}`,
        'src/lib.rs': '',
      });
      await sh('cargo generate-lockfile');
    },
  },
};
