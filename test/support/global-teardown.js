// Stops the services of the home that test files share, and removes whatever the tests have left.
export default async function tearDown() {
  await globalThis.closeScratchRoot();
}
