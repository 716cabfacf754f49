import v8 from 'node:v8';

/**
 * With memory to spare, V8 lets garbage reach several times the live heap before it collects. A
 * worker shares its machine with agents and tests, so it collects sooner. For Quintet's own
 * processes only: a program that embeds a worker keeps its settings.
 */
export function collectGarbageSooner(): void {
  v8.setFlagsFromString('--heap-growing-percent=30');
}
