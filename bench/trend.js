/** A figure that grows in step with the runs gains half of its last value in the second half. */
const MOST_GAIN = 0.1;

const medianOf = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/**
 * Looks at the second half of the samples. The slope is the median of those between all pairs, so
 * that one slow sample does not decide it.
 */
export function trendOf(runs, values) {
  const points = runs.map((x, index) => ({ x, y: values[index] })).slice((runs.length >> 1) - 1);
  const slopes = points.flatMap((a, index) =>
    points.slice(index + 1).map((b) => (b.y - a.y) / (b.x - a.x)),
  );
  const perRun = medianOf(slopes);
  const gain = perRun * (points.at(-1).x - points[0].x);
  return { perRun, levelsOff: gain <= MOST_GAIN * medianOf(points.map(({ y }) => y)) };
}
