// Stops the services of the home that test files share, and removes it.
import { rmSync } from 'node:fs';
import path from 'node:path';

export default async function tearDown() {
  const { stopServices } = await import('../../dist/local/services.js');
  const { Home } = await import('../../dist/store/home.js');
  const home = new Home(process.env.SHARED_TEST_HOME);
  await stopServices({ home, env: {} });
  rmSync(path.dirname(home.root), { recursive: true, force: true, maxRetries: 5 });
}
