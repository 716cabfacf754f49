import { isFile } from '../files.js';
import type { Project } from './project.js';

export function goProject(root: string, dir: string): Project | undefined {
  const workspace = isFile(root, dir, 'go.work');
  if (!workspace && !isFile(root, dir, 'go.mod')) return undefined;
  // `./...` stops at the edge of a module.
  const packages = workspace ? "$(go list -m -f '{{.Path}}/...')" : './...';
  return {
    tool: 'go',
    setup: isFile(root, dir, 'vendor/modules.txt') ? undefined : 'go mod download',
    checks: { test: `go test ${packages}`, lint: `go vet ${packages}` },
    runBy: /\b(go (test|vet)|gotestsum)\b/i,
  };
}
