// Which things fit some answers, and which test would tell most about them.
// An answer has `states`, by their numbers, or a `span` of numbers. With neither, the test could not be done.
const [UNKNOWN, BLOCKED] = [0, 1];
const { names, weights, tests } = data.table;
const testsByTitle = new Map(tests.map((test) => [test.title, test]));
const isMeasured = (test) => test.unit !== null;
const CHANCE_OF_ERROR = 0.1;

// For each of the test's values. One that is unknown, or may not apply, rules nothing out.
const listFits = (test, { states, span }) =>
  test.values.map((value) => !value || (span ? value[0] <= span[1] && span[0] <= value[1] : !states || value.some((state) => states.includes(state))));

// For each thing, the tests in which it differs from the answers.
function listMisfits(answers) {
  const misfits = names.map(() => []);
  for (const [title, answer] of answers) {
    const test = testsByTitle.get(title);
    const fits = listFits(test, answer);
    test.cells.forEach((value, thing) => fits[value] || misfits[thing].push(test));
  }
  return misfits;
}

// A table may have only typical numbers, so one that is in no range counts as the nearest that is.
function findNearest(test, number) {
  const nearest = test.values.filter(Boolean).map(([low, high]) => Math.min(Math.max(number, low), high));
  return nearest.reduce((best, each) => (Math.abs(each - number) < Math.abs(best - number) ? each : best), nearest[0] ?? number);
}

function countUpTo(sorted, number, isStrict) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isStrict ? sorted[middle] < number : sorted[middle] <= number) low = middle + 1;
    else high = middle;
  }
  return low;
}

// For a value, how many of the things with these values would still fit, on average.
function makeCounter(test, values) {
  if (isMeasured(test)) {
    const [lows, highs] = [0, 1].map((end) => Float64Array.from(values, (value) => value[end]).sort());
    const countAt = (number) => countUpTo(lows, number, false) - countUpTo(highs, number, true);
    return ([low, high]) => (countAt(low) + 2 * countAt(low / 2 + high / 2) + countAt(high)) / 4;
  }
  const counts = new Map();
  for (const value of values) for (const state of value) counts.set(state, (counts.get(state) ?? 0) + 1);
  return (value) => value.reduce((sum, state) => sum + counts.get(state), 0) / value.length;
}

// How many of these things the test would leave, on average.
function expectLeft(test, things, misfits) {
  const known = things.filter((thing) => test.cells[thing] > BLOCKED);
  const count = makeCounter(test, known.map((thing) => test.values[test.cells[thing]]));
  let [sum, whole] = [0, 0];
  for (const thing of things) {
    const chance = (weights[thing] || 1e-9) * CHANCE_OF_ERROR ** misfits[thing].length;
    const value = test.values[test.cells[thing]];
    sum += chance * (value ? count(value) + things.length - known.length : things.length);
    whole += chance;
  }
  return whole ? sum / whole : 0;
}

// Those without an answer, the most telling for their price first.
function rankTests(answers, things, misfits) {
  const rate = (test) => {
    const left = expectLeft(test, things, misfits);
    const gain = left < things.length - 1e-6 ? Math.log(things.length / left) : 0;
    return { test, left, merit: gain / (test.price + 1e-9) };
  };
  return tests.filter(({ title }) => !answers.has(title)).map(rate).sort((a, b) => b.merit - a.merit);
}
