import { isFile, readText } from '../files.js';
import type { Project } from './project.js';

export function cargoProject(root: string, dir: string): Project | undefined {
  const manifest = readText(root, dir, 'Cargo.toml');
  if (manifest === undefined) return undefined;
  const clippy =
    /^\[(workspace\.)?lints\.clippy\]/m.test(manifest) ||
    ['clippy.toml', '.clippy.toml'].some((file) => isFile(root, dir, file));
  const rustfmt = ['rustfmt.toml', '.rustfmt.toml'].some((file) => isFile(root, dir, file));
  return {
    tool: 'cargo',
    // Without a lockfile, fetching would write one. The checks then fetch what they need.
    setup: isFile(root, dir, 'Cargo.lock') ? 'cargo fetch --locked' : undefined,
    checks: {
      test: 'cargo test --workspace --no-fail-fast',
      lint: clippy ? 'cargo clippy --workspace --all-targets --keep-going' : undefined,
      format: rustfmt ? 'cargo fmt --all --check' : undefined,
    },
    runBy: /\bcargo\b/i,
  };
}
